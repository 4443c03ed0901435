// The ways to a truck: recent advice, the list of them all, the map, and overrides that were not followed.
"use strict";

const MOST_UNFOLLOWED = 2; // in the header
const folded = (name) => name.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

function truckButton(name, text) {
  return element("button", { onclick: () => pickTruck(name) }, element("span", {}, text), element("small", {}));
}

function showList(id) {
  for (const list of ["advice", "fleet"]) {
    byId(list).hidden = list !== id;
    byId(`show-${list}`).ariaPressed = list === id;
  }
}

function layOutLists(pit) {
  const rows = pit.trucks.map((name) => truckButton(name, name));
  const none = element("p", { hidden: true }, "No truck has that in its name.");
  byId("fleet").replaceChildren(...rows, none);
  byId("advice").replaceChildren();
  const filter = () => {
    for (const [k, row] of rows.entries()) row.hidden = !folded(pit.trucks[k]).includes(folded(byId("find").value));
    none.hidden = rows.some((row) => !row.hidden);
  };
  const open = (list) => () => {
    pickTruck(null);
    filter();
    showList(list);
  };
  byId("find").oninput = byId("show-fleet").onclick = open("fleet");
  byId("show-advice").onclick = open("advice");
  byId("find").onkeydown = ({ key }) => {
    const typed = pit.trucks.findIndex((name) => folded(name) === folded(byId("find").value));
    if (key === "Enter") (rows[typed] ?? rows.find((row) => !row.hidden))?.click();
  };
  known.map = new PitMap(byId("map"), pit.map, { onPick: pickTruck });
}

function basisText(answer) {
  return { dispatcher: answer.dispatcher, plan: "static plan", fallback: "fallback to the static plan", override: "override" }[answer.basis];
}

function destinationText(answer) {
  return `${answer.destination}${answer.charge_to ? `, to ${whole(answer.charge_to)} %` : ""}${answer.down ? " (down)" : ""}`;
}

const timeOf = (answer) => clockTime(Date.parse(answer.time) / 1000, "medium");

function stateText(truck) {
  if (truck.marked) return "marked down";
  if (truck.unconfirmed) return `sent to ${truck.station}, and has not yet reported since`;
  return known.map.describe(truck.age === null ? null : truck.state, truck.station);
}

// Rows that are there stay, so that one is not replaced under a finger.
function showAdvice(recent) {
  const list = byId("advice"), shown = new Set([...list.children].map((row) => row.orderId));
  for (const answer of recent.toReversed().filter((each) => !shown.has(each.id))) {
    const row = Object.assign(truckButton(answer.truck, `${answer.truck} → ${destinationText(answer)}`), { orderId: answer.id });
    row.classList.toggle("bad", answer.down || answer.basis === "fallback");
    write(row.lastChild, `${timeOf(answer)} · ${basisText(answer)}`);
    list.prepend(row);
  }
  while (list.children.length > recent.length) list.lastChild.remove();
}

function showLists({ status, map }) {
  const silent = new Set(status.silent.map((each) => each.unit));
  const places = new Map(status.stations.map((station) => [station.name, station.place]));
  showAdvice(status.recent);
  for (const [k, truck] of status.trucks.entries()) {
    const heard = truck.age === null ? "" : ` · last report ${span(truck.age)} old`;
    write(byId("fleet").children[k].lastChild, `${stateText(truck)}${heard}`, silent.has(truck.name));
  }
  map.show({
    trucks: status.trucks.map(({ name, state, station, from, share, charge }) => {
      const way = from === null ? { from: places.get(station) ?? null } : { from, to: places.get(station), share: 0.95 * share };
      return { name, phase: state, station, charge, silent: silent.has(name), ...way };
    }),
    stations: status.stations.map(({ name, place, down }) => ({ name, place, down })),
  });
  rebuild(byId("unfollowed"), status.unfollowed, () => {
    const more = status.unfollowed.length - MOST_UNFOLLOWED;
    const button = (each) => element("button", { onclick: () => pickTruck(each.truck) }, `${each.truck}: ${unfollowedText(each)}`);
    return [...status.unfollowed.slice(0, MOST_UNFOLLOWED).map(button), more > 0 ? `And ${more} more.` : ""];
  });
}

function unfollowedText({ destination, reported }) {
  return `The override to ${destination} was not followed. It has since reported ${reported}.`;
}
