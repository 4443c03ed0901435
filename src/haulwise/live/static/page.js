// Keeps the page up to date. Names go in as text nodes, never as markup.
"use strict";

const REFRESH = 1000; // milliseconds
const byId = (id) => document.getElementById(id);
const whole = (number) => (Math.round(number) || 0).toLocaleString("en-GB");

function span(minutes) {
  if (minutes === null) return "none";
  return minutes < 1 ? `${(60 * minutes).toFixed(1)} s` : `${minutes.toFixed(1)} min`;
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function say(id, text, bad = false) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).classList.toggle("bad", bad);
}

async function call(path, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  // The page's own address may hold a user name and the token, which fetch refuses.
  const address = new URL(path, location.origin + location.pathname);
  const response = await fetch(address, { ...post, signal: AbortSignal.timeout(5000) });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

async function tell(path, body, done) {
  try {
    await call(path, body);
    say("outcome", done);
  } catch (error) {
    alert(error.message);
  }
}

function showCost(cost) {
  if (!cost) {
    say("cost", "not yet known");
    say("cost-basis", "The twin works it out once reports are arriving.");
    return;
  }
  const lost = `${whole(cost.tonnes)} ± ${whole(cost.ci95)} t`;
  const basis = `of ${whole(cost.of_tonnes)} t under ${cost.policy}, in ${cost.runs} pairs of runs at a mean delay of ${span(cost.mean_delay)}.`;
  const detectable = cost.tonnes > cost.ci95;
  say("cost", detectable ? `${lost} a shift` : "no detectable loss");
  say("cost-basis", detectable ? `Out ${basis}` : `Lost: ${lost} ${basis}`);
}

function showFigures(pit, status) {
  const { latency, cost, counts, silent } = status;
  const problems = Object.values(status.problems);
  const calm = latency.reports ? "The feed is up, and its delay is under the alert level." : "Waiting for reports.";
  say("answer", problems.join(" ") || calm, problems.length > 0);
  const mode = { live: "", demo: "Demo, played by the twin · ", replay: "Replay · " }[pit.clock];
  say("clock", `${mode}${clockTime(status.now, "medium")} · minute ${whole(Math.floor(status.minute))} of ${whole(status.horizon)}`);
  say("p95", span(latency.p95), "latency" in status.problems);
  const others = latency.reports ? `Median ${span(latency.p50)}, 90th ${span(latency.p90)}, 99th ${span(latency.p99)}. ` : "";
  say("percentiles", `${others}Last ${latency.window} min; alert above ${latency.alert} min.`);
  showCost(cost);
  say("age", status.picture_age === null ? "no reports" : span(status.picture_age), "feed" in status.problems || "picture" in status.problems);
  const orders = ["dispatcher", "plan", "fallback", "override"].reduce((sum, basis) => sum + (counts[basis] ?? 0), 0);
  say("counts", `Since the service started: reports ${whole(counts.reports)}, repeats ${whole(counts.repeated)}, orders ${whole(orders)}.`);
  say("silent-count", `${silent.length} of ${pit.trucks.length}`, silent.length > 0);
  const unheard = silent.map((each) => `${each.unit} (${each.minutes === null ? "never heard" : `${whole(each.minutes)} min`})`);
  say("silent", unheard.join(", ") || `No working truck is unheard for over ${status.silent_after} min.`);
  const [refusedAt, why] = status.last_refusal ?? [-Infinity];
  say("refusal", status.now - refusedAt < 60 * latency.window ? `A message was refused at ${clockTime(refusedAt)}: ${why}` : "");
  say("away", `Between loads or out of work: ${status.trucks.filter((truck) => truck.station === null).length}.`);
}

// The rows stay, so that a button is not replaced under the pointer.
function queueRow(name) {
  const button = element("button", {});
  button.onclick = () => {
    const down = button.value === "down";
    if (confirm(down ? `Advise no trucks to ${name} until it is marked up?` : `Is ${name} working again?`)) {
      tell("notices", { unit: name, down }, "");
    }
  };
  const cells = [0, 1, 2].map(() => element("td", {}));
  return element("tr", {}, element("td", { className: "label" }, name), ...cells, element("td", {}), element("td", {}, button));
}

function showQueues(status) {
  for (const [k, station] of status.stations.entries()) {
    const [, onTheWay, queuing, served, state, action] = byId("queues").rows[k].cells;
    [onTheWay.textContent, queuing.textContent, served.textContent] = [station.on_the_way, station.queuing, station.served];
    const reported = station.down ? "down" : "up";
    state.textContent = station.notice ? "marked down" : reported;
    state.className = station.down ? "label bad" : "label";
    action.firstChild.value = station.notice ? "up" : "down";
    action.firstChild.textContent = `Mark ${action.firstChild.value}`;
  }
}

// The second choice, with how much worse it scored where the dispatcher gave both a real score.
function runnerUp(answer) {
  const [best, next] = answer.alternatives;
  if (!next) return "";
  const scored = answer.basis === "dispatcher" && best.score !== null && next.score !== null && next.score - best.score < 1e6;
  return scored ? `${next.destination} (+${(next.score - best.score).toFixed(1)})` : next.destination;
}

function adviceRow(pit, answer) {
  const basis = { dispatcher: pit.policy, plan: "static plan", fallback: "fallback to plan", override: "override" }[answer.basis];
  const destination = answer.charge_to ? `${answer.destination}, to ${whole(answer.charge_to)} %` : answer.destination;
  const labels = [clockTime(Date.parse(answer.time) / 1000, "medium"), answer.truck, destination, basis, runnerUp(answer)];
  const cells = [...labels.map((text) => element("td", { className: "label" }, text)), element("td", {}, span(answer.picture_age))];
  return element("tr", { title: answer.reason, className: answer.basis === "fallback" ? "bad" : "" }, ...cells);
}

function layOut(pit) {
  const stations = [...pit.shovels, ...pit.dumps, ...pit.depots];
  document.title = `${pit.name} · Haulwise`;
  say("title", `${pit.name}: dispatch advice from ${pit.policy}`);
  byId("queues").replaceChildren(...stations.map(queueRow));
  byId("truck").replaceChildren(...pit.trucks.map((name) => new Option(name, name)));
  byId("destination").replaceChildren(...stations.map((name) => new Option(name, name)));
  byId("override").onsubmit = (event) => {
    event.preventDefault();
    const [truck, destination] = [byId("truck").value, byId("destination").value];
    const id = `page-${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;
    tell("overrides", { id, truck, destination }, `Recorded: ${truck} to ${destination}.`);
  };
  return new PitMap(byId("map"), pit);
}

async function watch() {
  let pit, map;
  for (;;) {
    try {
      if (!pit) {
        pit = await call("pit");
        map = layOut(pit);
      }
      const status = await call("status");
      showFigures(pit, status);
      showQueues(status);
      byId("advice").replaceChildren(...status.recent.map((answer) => adviceRow(pit, answer)));
      map.draw(status, pit.dumps);
      drawTrend(byId("trend"), status);
    } catch (error) {
      pit = null; // it may come back with another scenario
      say("answer", `The service is not answering, so this page is out of date. (${error.message})`, true);
    }
    document.body.classList.toggle("offline", !pit);
    await new Promise((resolve) => setTimeout(resolve, REFRESH));
  }
}

watch();
