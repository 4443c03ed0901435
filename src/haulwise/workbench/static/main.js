// Shows the view that the address names, and keeps the list of scenarios and answers current.
import { answersView, statusOf } from "./answers.js";
import { element, fill, link, notify, stem } from "./dom.js";
import { exportsView } from "./exports.js";
import { scenarioView } from "./scenario.js";
import { changes, isScenario, project, refresh, upload } from "./server.js";
import { newPitView, openAdded, startView } from "./start.js";

const VIEWS = { "": startView, exports: exportsView, "new-pit": newPitView, scenario: scenarioView, answer: answersView };
const BUSY_POLL = 400, IDLE_POLL = 4000; // milliseconds

let leaving = new AbortController();
const route = () => location.hash.slice(2).split("/").map(decodeURIComponent);

/** A view fills the element. Its listeners end with `signal`, when the user goes elsewhere. */
async function show() {
  leaving.abort();
  leaving = new AbortController();
  const [name, ...parts] = route(), main = element("main", {}, element("p.quiet", {}, "Opening…"));
  document.querySelector("main").replaceWith(main);
  listProject();
  try {
    await (VIEWS[name] ?? startView)(main, leaving.signal, ...parts);
  } catch (error) {
    fill(main, element("p.problem", {}, error.message));
  }
}

let listed;

function listProject() {
  const [, ...open] = route();
  const item = (view, name, text, detail) => ({ href: link(view, name), current: open.includes(name), text, detail });
  const lists = {
    scenarios: project.files.filter(isScenario).map(file => item("scenario", file.name, file.name)),
    answers: project.answers.map(each => item("answer", each.name, each.title, `${stem(each.scenario)} · ${statusOf(each)}`)),
  };
  if (listed === (listed = JSON.stringify(lists))) return; // a list that is drawn afresh loses a click in progress
  for (const [id, items] of Object.entries(lists)) {
    fill(document.getElementById(id), items.map(({ href, current, text, detail }) =>
      element("li", {}, element("a", { href, "aria-current": current }, text, detail && element("small", {}, detail)))));
  }
  document.getElementById("folder").textContent = project.folder && `Everything is saved in ${project.folder}`;
}

let timer;

function poll() {
  clearTimeout(timer);
  const busy = project.answers.some(answer => answer.progress);
  timer = setTimeout(() => refresh().catch(error => (notify(error.message), poll())), busy ? BUSY_POLL : IDLE_POLL);
}

changes.addEventListener("change", () => (listProject(), poll()));
addEventListener("hashchange", show);
addEventListener("dragover", event => (event.preventDefault(), document.body.classList.add("dropping")));
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", async event => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  const added = await upload([...event.dataTransfer.files]);
  if (added.length) openAdded(added);
});

refresh().catch(error => (notify(error.message), poll())).then(show);
