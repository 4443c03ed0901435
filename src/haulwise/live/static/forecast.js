// How the shift will end, and what would recover most.
"use strict";

const FORECAST_EVERY = 5000; // milliseconds
const ACTIONS_EVERY = 30_000;
const LONGEST_WAIT = 120; // seconds

// A few dozen futures cannot tell a chance more finely than this.
function chanceText(chance) {
  if (chance < 0.05) return "under 5 %";
  return chance > 0.95 ? "over 95 %" : `${5 * Math.round(20 * chance)} %`;
}

const hundreds = (tonnes) => whole(tonnes < 10_000 ? tonnes : 100 * Math.round(tonnes / 100));
const rangeText = ({ low, high }) => `${hundreds(low)} to ${hundreds(high)}`;

// The targets, and then any crusher that has none. A mine with neither shows its dumps.
function linesOf({ targets, dumps }) {
  const others = dumps.filter((dump) => !targets.some((target) => target.name === dump.name));
  const crushers = others.filter((dump) => dump.crusher);
  return [...targets, ...(targets.length || crushers.length ? crushers : others.filter((dump) => dump.mean > 0))];
}

function showForecast(forecast) {
  const { tonnes, chance } = forecast;
  say("forecast-title", `End of the shift, ${clockTime(forecast.shift.end)}`);
  say("forecast-tonnes", `${hundreds(tonnes.mean)} t`);
  const unseen = tonnes.unseen ? `, and about ${hundreds(tonnes.unseen)} t before counting began` : "";
  say("forecast-range", `Nine times in ten, ${rangeText(tonnes)} t.`);
  say("so-far", `So far ${whole(tonnes.so_far)} t${unseen}.`);
  const risk = forecast.at_risk ? "The plan is at risk. " : "";
  say("forecast-chance", chance === null ? "" : `${risk}Chance of meeting every target: ${chanceText(chance)}.`, forecast.at_risk);
  const rows = linesOf(forecast).map((line) => [
    [line.name, element("small", {}, `so far ${whole(line.so_far)}`)],
    [hundreds(line.mean), element("small", {}, rangeText(line))],
    ...(chance === null ? [] : [line.target ? [whole(line.target), element("small", { className: line.chance < 0.5 ? "bad" : "" }, chanceText(line.chance))] : ""]),
  ]);
  byId("forecast-lines").replaceChildren(table(["Tonnes", "Ends on", ...(chance === null ? [] : ["Target, chance"])], rows));
  const method = `From ${forecast.futures} simulated ends of the shift under ${forecast.dispatcher}, as of ${clockTime(forecast.time)}. Loads count at their usual payload.`;
  say("forecast-notes", [...forecast.notes, method].join(" "));
}

function actionsBox(reply, forecast) {
  const actions = reply?.actions;
  const box = (...children) => [element("div", { className: "actions" }, ...children)];
  if (!actions) return forecast.at_risk ? box("Looking for what would recover most…") : [];
  if (!actions.length) return forecast.at_risk ? box("Nothing that was tried would recover a detectable amount.") : [];
  const items = actions.map(({ action, recovers, tonnes, chance }) => {
    const gain = `${whole(recovers.mean)} ± ${whole(recovers.ci95)} t`;
    const better = chance !== null && chanceText(chance) !== chanceText(forecast.chance) ? `; the chance becomes ${chanceText(chance)}` : "";
    return element("li", {}, action, element("small", {}, chance === null ? `${gain} more` : `Moves ${gain} more towards the targets that are short. The shift's total changes by ${signed(tonnes.mean)} t${better}`));
  });
  return box(element("h3", {}, `What would recover most, as of ${clockTime(reply.time)}`), element("ol", {}, ...items));
}

// Either is worked out again at once when this changes.
const equipmentNow = () => JSON.stringify([known.status.stations.map((each) => [each.down, each.until]), known.status.trucks.map((each) => each.marked)]);

async function keepCurrent(every, refresh) {
  for (let last = { at: -Infinity }; ; await pause(250)) {
    if (!known.status || document.hidden) continue;
    const equipment = equipmentNow();
    if (equipment === last.equipment && performance.now() - last.at < every) continue;
    const done = await refresh(equipment !== last.equipment).then(() => true, () => false);
    last = { at: performance.now() - (done ? 0 : every - 2000), equipment };
  }
}

function watchForecast() {
  let forecast = null, actions = null;
  const showActions = () => forecast && byId("actions").replaceChildren(...actionsBox(actions, forecast));
  keepCurrent(FORECAST_EVERY, async (changed) => {
    if (changed) byId("forecast").classList.add("stale");
    try {
      forecast = await call("forecast", null, LONGEST_WAIT);
    } catch (error) {
      byId("forecast").classList.add("stale");
      throw error;
    }
    showForecast(forecast);
    showActions();
    byId("forecast").classList.remove("stale");
  });
  keepCurrent(ACTIONS_EVERY, async (changed) => {
    if (changed) byId("actions").classList.add("stale");
    while (byId("what-if").open) await pause(250); // its own actions would otherwise wait for these
    actions = await call("actions", {}, LONGEST_WAIT);
    byId("actions").classList.remove("stale");
    showActions();
  });
}
