// Lets a controller try changes, and see what each would do to the end of the shift.
"use strict";

// For each kind of change: its name, what it can be made to, and whether it takes hours or a number of trucks.
const CHANGES = {
  down: { name: "A unit is down", subjects: (pit) => [...pit.shovels, ...pit.dumps, ...pit.depots, ...pit.trucks], timed: true },
  park: { name: "Trucks are parked", subjects: (pit) => pit.fleets },
  add: { name: "Trucks are added", subjects: (pit) => pit.fleets },
  closed: { name: "A road is closed", subjects: (pit) => pit.roads.map((ends) => ends.join(" to ")), timed: true },
};
let changes = [];

function layOutWhatIf(pit) {
  const kinds = Object.entries(CHANGES).filter(([, change]) => change.subjects(pit).length);
  byId("change-kind").replaceChildren(...kinds.map(([kind, change]) => new Option(change.name, kind)));
  byId("change-kind").onchange = () => {
    const change = CHANGES[byId("change-kind").value];
    byId("change-subject").replaceChildren(...change.subjects(pit).map((name) => new Option(name, name)));
    [byId("change-hours-label").hidden, byId("change-count-label").hidden] = [!change.timed, Boolean(change.timed)];
    [byId("change-hours").disabled, byId("change-count").disabled] = [!change.timed, Boolean(change.timed)];
  };
  byId("change-kind").onchange();
  byId("try").onclick = () => {
    byId("what-if").showModal();
    tryChanges(changes.filter((change) => !change.until || change.until > known.status.now));
  };
  byId("close-what-if").onclick = () => byId("what-if").close();
  byId("change").onsubmit = (event) => {
    event.preventDefault();
    const [kind, subject] = [byId("change-kind").value, byId("change-subject").value];
    const amount = CHANGES[kind].timed ? { until: hoursOn(byId("change-hours").value) } : { count: Number(byId("change-count").value) };
    const road = pit.roads[byId("change-subject").selectedIndex];
    tryChanges([...changes.filter((change) => change.subject !== subject), { kind, subject, road, ...amount }]);
  };
  changes = [];
}

function changeText({ kind, subject, until, count }) {
  if (!CHANGES[kind].timed) return `${counted(count, `${subject} truck`)} ${kind === "add" ? "added" : "parked"}`;
  return `${subject} ${kind} ${until ? `until ${clockTime(until)}` : "for the rest of the shift"}`;
}

async function tryChanges(tried) {
  changes = tried;
  const remove = (change) => () => tryChanges(tried.filter((other) => other !== change));
  byId("changes").replaceChildren(...tried.map((change) => element("button", { title: "Take this change out", onclick: remove(change) }, `${changeText(change)} ✕`)));
  byId("what-if-actions").replaceChildren();
  const show = (...children) => byId("what-if-result").replaceChildren(...children);
  if (!tried.length) return show(element("p", { className: "note" }, "Nothing that you try here changes the advice."));
  show(element("p", {}, "Simulating…"));
  const of = (...kinds) => tried.filter((change) => kinds.includes(change.kind));
  const body = {
    down: of("down").map(({ subject, until }) => ({ unit: subject, until })),
    trucks: Object.fromEntries(of("park", "add").map(({ kind, subject, count }) => [subject, kind === "add" ? count : -count])),
    closed: of("closed").map(({ road, until }) => ({ between: road, until })),
  };
  try {
    const forecast = await call("what-if", body, LONGEST_WAIT);
    if (changes !== tried) return;
    show(...whatIfResult(forecast));
    byId("what-if-actions").replaceChildren(...actionsBox(null, forecast));
    const actions = await call("actions", body, LONGEST_WAIT);
    if (changes === tried) byId("what-if-actions").replaceChildren(...actionsBox(actions, forecast));
  } catch (error) {
    if (changes === tried) show(element("p", { className: "bad" }, error.message));
  }
}

function differenceText({ mean, ci95 }) {
  return Math.abs(mean) > ci95 ? `${signed(mean)} ± ${whole(ci95)} t` : "no detectable difference";
}

function whatIfResult(forecast) {
  const { tonnes, chance, difference } = forecast;
  const [before, after] = [difference.chance_before, chance].map(chanceText);
  const plan = chance === null ? "" : ` The chance of meeting every target ${before === after ? "stays" : `goes from ${before} to`} ${after}.`;
  const rows = linesOf(forecast).map((line) => [
    line.name, hundreds(line.mean), differenceText(difference.lines[line.name]),
    ...(chance === null ? [] : line.target ? [whole(line.target), chanceText(line.chance)] : ["", ""]),
  ]);
  return [
    element("strong", { id: "difference" }, differenceText(difference.tonnes)),
    element("p", {}, `The shift would end on ${hundreds(tonnes.mean)} t: nine times in ten, ${rangeText(tonnes)} t.${plan}`),
    table(["Tonnes", "Ends on", "Difference", ...(chance === null ? [] : ["Target", "Chance"])], rows),
    element("p", { className: "note" }, `As of ${clockTime(forecast.time)}. The shift is simulated with and without the change, on the same luck. The ± is how closely their average difference is known.`),
  ];
}
