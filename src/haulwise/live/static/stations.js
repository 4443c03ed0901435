// The queue at each station, and a controller's marks.
"use strict";

function layOutStations(pit) {
  const row = (name, k) => {
    const onclick = () => askAboutMark(name, known.status.stations[k].notice, "No truck will be advised to go there until you lift the mark.");
    const cells = ["", "", "", "label"].map((className) => element("td", { className }));
    return element("tr", {}, element("td", { className: "label" }, name), ...cells, element("td", {}, element("button", { onclick })));
  };
  byId("queues").replaceChildren(...[...pit.shovels, ...pit.dumps, ...pit.depots].map(row));
}

function markText(until) {
  if (until === null) return "marked down";
  return `marked down, ${until > known.status.now ? "due" : "was due"} back at ${clockTime(until)}`;
}

function showStations({ status }) {
  for (const [k, station] of status.stations.entries()) {
    const [, onTheWay, queuing, served, state, action] = byId("queues").rows[k].cells;
    [onTheWay.textContent, queuing.textContent, served.textContent] = [station.on_the_way, station.queuing, station.served];
    const words = [station.reported_down && "reported down", station.notice && markText(station.until)];
    write(state, words.filter(Boolean).join("; ") || "up", station.down);
    write(action.firstChild, station.notice ? "Change mark" : "Mark down");
  }
}

function askAboutMark(unit, marked, meaning) {
  const send = async (notice) => {
    try {
      await call("notices", { unit, ...notice });
      byId("mark").close();
    } catch (error) {
      say("mark-problem", error instanceof Refused ? error.message : "No answer came. It is safe to press again.");
    }
  };
  say("mark-title", marked ? `${unit} is marked down` : `Mark ${unit} down`);
  say("mark-text", `${meaning} The time is for the forecast, which otherwise takes it to be out for the rest of the shift.`);
  say("mark-problem", "");
  say("mark-down", marked ? "Change the time" : "Mark down");
  byId("mark-hours").value = "";
  byId("mark-up").hidden = !marked;
  byId("mark-up").onclick = () => send({ down: false });
  byId("mark-cancel").onclick = () => byId("mark").close();
  byId("mark-form").onsubmit = (event) => {
    event.preventDefault();
    send({ down: true, until: hoursOn(byId("mark-hours").value) });
  };
  byId("mark").showModal();
}
