// The headline, and the figures and chart of the feed.
"use strict";

const MOST_SILENT_NAMED = 6;

function showFeed({ pit, status }) {
  const { problems, delay, latency, counts, silent } = status;
  const stale = "feed" in problems || "picture" in problems;
  document.body.classList.toggle("feed-stale", stale);
  say("answer", status.headline, status.status !== "ok");
  const mode = { live: "", demo: "Demo, played by the twin · ", replay: "Replay · " }[pit.clock];
  const newest = status.picture_age === null ? "" : ` · newest report ${span(status.picture_age)} old`;
  say("clock", `${mode}${clockTime(status.now, "medium")}${newest}`);
  say("p95", span(delay.p95), "latency" in problems);
  const when = stale ? "arrived within this, until the feed fell silent" : "arrive within this";
  const usual = `19 reports in 20 ${when}, and half within ${span(delay.p50)}. The alert is above ${latency.alert} min.`;
  say("percentiles", delay.p95 !== null ? usual : `No report has come in the last ${latency.window} min.`);
  showCost(status.cost);
  say("age", status.picture_age === null ? "no reports" : span(status.picture_age), stale);
  const orders = ["dispatcher", "plan", "fallback", "override"].reduce((sum, basis) => sum + (counts[basis] ?? 0), 0);
  say("counts", `Since the service started: reports ${whole(counts.reports)}, repeats ${whole(counts.repeated)}, orders ${whole(orders)}.`);
  say("silent-count", `${silent.length} of ${pit.trucks.length}`, silent.length > 0);
  const unheard = silent.slice(0, MOST_SILENT_NAMED).map((each) => each.unit).join(", ");
  const more = silent.length > MOST_SILENT_NAMED ? ", and more under All trucks" : "";
  say("silent", `At work, and unheard for over ${status.silent_after} min${unheard && `: ${unheard}${more}`}.`);
  const [refusedAt, why] = status.last_refusal ?? [-Infinity];
  say("refusal", status.now - refusedAt < 60 * latency.window ? `A message was refused at ${clockTime(refusedAt)}: ${why}` : "");
  drawTrend(byId("trend"), status);
}

function showCost(cost) {
  if (!cost) {
    say("cost", "not yet known");
    say("cost-basis", "It is simulated once reports have come for a while at a steady delay.");
    return;
  }
  const lost = `${whole(cost.tonnes)} ± ${whole(cost.ci95)} t`;
  const basis = `of ${whole(cost.of_tonnes)} t under ${cost.policy}, from ${cost.runs} pairs of runs with and without a mean delay of ${span(cost.mean_delay)}.`;
  const detectable = cost.tonnes > cost.ci95;
  say("cost", detectable ? `${lost} a shift` : "no detectable loss");
  say("cost-basis", detectable ? `Out ${basis}` : `Lost: ${lost} ${basis}`);
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function drawTrend(svg, status) {
  const { width, height } = svg.viewBox.baseVal;
  const [left, right, top, bottom] = [40, width - 22, 10, height - 24];
  const highest = 1.1 * Math.max(status.latency.alert, ...status.trend.map((point) => point[2] ?? 0));
  const power = 10 ** Math.floor(Math.log10(highest / 5));
  const step = power * [1, 2, 5, 10].find((size) => size * power >= highest / 5);
  const first = Math.min(status.trend[0]?.[0] ?? status.now, status.now - 600);
  const x = (time) => left + ((right - left) * (time - first)) / (status.now - first);
  const y = (minutes) => bottom - ((bottom - top) * minutes) / highest;
  const level = (minutes, kind) => shape("line", { class: kind, x1: left, x2: right, y1: y(minutes), y2: y(minutes) });
  const parts = [];
  for (let k = 0; k * step <= highest; k++) {
    const label = String(+(k * step).toPrecision(3));
    parts.push(level(k * step, "grid"), shape("text", { x: left - 6, y: y(k * step) + 4, "text-anchor": "end" }, label));
  }
  for (let k = 0; k <= 4; k++) {
    const time = first + (k * (status.now - first)) / 4;
    parts.push(shape("text", { x: x(time), y: height - 6, "text-anchor": "middle" }, clockTime(time)));
  }
  const line = (column, kind) => {
    const moves = status.trend.map((point, k) => {
      if (point[column] === null) return "";
      const afterGap = k === 0 || status.trend[k - 1][column] === null;
      return `${afterGap ? "M" : "L"}${x(point[0])},${y(point[column])}`;
    });
    return shape("path", { class: `line ${kind}`, d: moves.join("") });
  };
  svg.replaceChildren(...parts, level(status.latency.alert, "line bad"), line(1, "median"), line(2, "tail"));
}
