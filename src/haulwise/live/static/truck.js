// One truck: its state, why it was sent where it was, and the override form.
"use strict";

const MOST_ALTERNATIVES = 5;
const OTHERS = "Plan is what the targets and the blend hold against it, and Others what it does to other trucks and later rounds. Both count from the first row.";

let picked = null; // a name
let detail = null; // what the service last said of it
let attempt = null; // an override that has been sent, and is not known to be recorded

function pickTruck(name) {
  if (name !== picked) {
    [picked, detail] = [name, null];
    byId("override").reset();
    for (const id of ["truck-state", "truck-warning", "doubts", "outcome"]) say(id, "");
    for (const id of ["orders", "destination"]) rebuild(byId(id), null, () => []);
    say("truck-name", name ?? "");
  }
  byId("truck").hidden = name === null;
  known.map.pick(name);
  if (name === null) return;
  showList("advice");
  byId("find").blur(); // which puts a tablet's keyboard away
  byId("truck").scrollTop = 0;
  byId("trucks").scrollIntoView({ block: "nearest" });
  refreshTruck().catch(() => {}); // the headline tells of an outage
}

async function refreshTruck() {
  if (picked === null) return;
  const truck = await call(`trucks/${encodeURIComponent(picked)}`);
  if (truck.name !== picked) return;
  detail = truck;
  const { reported, material, face, charge } = truck;
  const doing = truck.marked ? markText(truck.until) : stateText(truck);
  const differs = reported && (truck.marked || truck.unconfirmed);
  const last = reported ? ` Its last report is ${span(truck.age)} old${differs ? `: ${known.map.describe(reported.state, reported.station)}` : ""}.` : "";
  const load = material ? ` Load: ${material} from ${face}.` : "";
  say("truck-state", `${doing[0].toUpperCase()}${doing.slice(1)}.${last}${load}${charge === null ? "" : ` Charge ${whole(charge)} %.`}`);
  const silence = truck.silent ? "It is silent, so this may be far out of date." : "";
  say("truck-warning", [silence, truck.unfollowed && unfollowedText(truck.unfollowed)].filter(Boolean).join(" "));
  say("mark-truck", truck.marked ? "Change mark" : "Mark down");
  rebuild(byId("orders"), truck.orders.map((order) => order.id), () => truck.orders.map(orderBox));
  showDestinations();
  if (attempt?.unanswered && attempt.truck === picked) {
    if (truck.orders.some((order) => order.id === attempt.id)) recorded();
    else say("outcome", "It has not been recorded. It is safe to press Record again.", true);
  }
}

function orderBox(answer, k) {
  const title = element("summary", {}, `${timeOf(answer)} to ${destinationText(answer)} (${basisText(answer)})`);
  const age = answer.picture_age === null ? "No report had come." : `The newest report was then ${span(answer.picture_age)} old.`;
  const chosen = answer.alternatives[0], parts = [title, element("p", {}, answer.reason)];
  if (chosen && chosen.drive !== null) {
    const scored = chosen.plan !== null;
    const minutes = (value) => (value === null || Math.abs(value) >= 1e5 ? "–" : (Math.round(10 * value) / 10).toFixed(1));
    const rows = answer.alternatives.slice(0, MOST_ALTERNATIVES).map((each) => [
      `${each.destination}${each.down ? " (down)" : ""}`, ...[each.drive, each.queue, each.onward].map(minutes),
      ...(scored ? [each.plan - chosen.plan, each.knock_on - chosen.knock_on].map(minutes) : []),
    ]);
    const [onward, meaning] = known.pit.dumps.includes(chosen.destination) ? ["Tip", ""] : ["Haul", "Haul is from loading until it has tipped. "];
    parts.push(table(["Minutes", "Drive", "Queue", onward, ...(scored ? ["Plan", "Others"] : [])], rows));
    parts.push(element("p", { className: "note" }, `Less is better. ${meaning}${scored ? OTHERS : ""}`));
  }
  return element("details", { open: k === 0 }, ...parts, element("p", { className: "note" }, age));
}

const doubtsAbout = (name) => detail?.destinations.find((each) => each.name === name)?.doubts ?? [];

function showDestinations() {
  if (!detail) return;
  const select = byId("destination"), chosen = select.value;
  const offered = detail.destinations.filter((each) => byId("every-destination").checked || !each.doubts.length).map((each) => each.name);
  rebuild(select, offered, () => [new Option(offered.length ? "Override: send it to…" : "It can take no order now", ""), ...offered.map((name) => new Option(name, name))]);
  select.value = offered.includes(chosen) ? chosen : "";
  const doubts = doubtsAbout(select.value);
  say("doubts", doubts.join(" "));
  say("record", doubts.length ? "Record anyway" : "Record");
  byId("record").disabled = Boolean(attempt?.waiting) || !select.value;
}

function recorded() {
  if (attempt.truck === picked) byId("override").reset();
  say("outcome", `Recorded: ${attempt.truck} to ${attempt.destination}.`, false);
  attempt = null;
  showDestinations();
}

// The same order keeps its id until it is known to be recorded, so the service counts it once however often it is sent.
async function sendOverride(event) {
  event.preventDefault();
  const [truck, destination] = [picked, byId("destination").value];
  if (attempt?.waiting || !destination) return;
  if (attempt?.truck !== truck || attempt.destination !== destination) {
    const id = `page-${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;
    attempt = { id, truck, destination, confirm: doubtsAbout(destination).length > 0 };
  }
  const { id, confirm } = Object.assign(attempt, { waiting: true, unanswered: false });
  say("outcome", "Recording…", false);
  showDestinations();
  try {
    await call("overrides", { id, truck, destination, confirm });
    recorded();
  } catch (error) {
    const refused = error instanceof Refused;
    attempt = refused ? null : { ...attempt, waiting: false, unanswered: true };
    say("outcome", refused ? error.message : "No answer came. Checking whether it was recorded…", refused);
    showDestinations();
  }
}

function layOutTruck() {
  pickTruck(null);
  byId("close-truck").onclick = () => pickTruck(null);
  byId("destination").onchange = byId("every-destination").onchange = showDestinations;
  byId("override").onsubmit = sendOverride;
  byId("mark-truck").onclick = () => askAboutMark(picked, Boolean(detail?.marked), "It counts as out until it is next at work, or you lift the mark.");
}
