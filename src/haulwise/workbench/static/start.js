// The three ways to start: from exports, from a short form, or from an example.
import { ask } from "./answers.js";
import { button, element, fill, go, link } from "./dom.js";
import { addExports } from "./exports.js";
import { Form } from "./form.js";
import { address, changes, fileButton, get, isScenario, post, project, refresh, remove, tables } from "./server.js";

export function openAdded(added) {
  const scenario = added.find(isScenario) ?? (added.every(file => file.kind === "text") && added[0]);
  if (scenario) go("scenario", scenario.name);
  else addExports(added.filter(file => file.kind === "table").map(file => file.name));
}

export async function startView(main, signal) {
  const examples = element("div.list"), files = element("div");
  fill(main,
    element("h1", {}, "Where would you like to start?"),
    element("div.cards", {},
      element("section.card", {},
        element("h2", {}, "From your own data"),
        element("p", {}, "Fit a twin of your mine to a fleet-management export, with one row for each load. " +
          "Add any files of delays, fuel, roads and locations too."),
        element("div.drop", {}, element("p", {}, "Drop exports here, or"), fileButton("Choose files…", openAdded, ".primary")),
        tables().length > 0 && button("Use the files already in this project", () => addExports(tables())),
        element("small", {}, "CSV, Excel or Parquet. A Haulwise scenario can be dropped here too. " +
          `Each file may be up to ${project.limit.bytes / 1e6} MB, and stays on this computer.`)),
      element("section.card", {},
        element("h2", {}, "Describe a new pit"),
        element("p", {}, "No data is needed. Pick a truck and a loader, give the haul and your target, " +
          "and see how many trucks it takes."),
        element("a.button.primary", { href: link("new-pit") }, "Describe a pit")),
      element("section.card", {}, element("h2", {}, "From an example"), examples)),
    files);
  listFiles(files, signal);
  fill(examples, (await get("examples")).map(example =>
    button([example.title, element("small", {}, example.summary)], async () => {
      const { name } = await post(["examples"], { name: example.name });
      await refresh();
      go("scenario", name);
    })));
}

function listFiles(holder, signal) {
  let drawn;
  function draw() {
    if (drawn === (drawn = JSON.stringify(project.files))) return;
    const rows = project.files.map(({ name, kind }) => element("tr", {},
      element("td", {}, name),
      element("td", {}, element("div.row", {},
        kind === "table" ? button("Use as an export", () => addExports([name])) : element("a.button", { href: link("scenario", name) }, "Open"),
        element("a.button", { href: address("files", name) }, "Download"),
        button("Remove", () => remove("files", name).then(refresh))))));
    fill(holder, rows.length > 0 && element("section.card", {},
      element("h2", {}, "The project's files"),
      element("small", {}, "A file that you remove or save over is kept in the folder named earlier."),
      element("table.columns", {}, rows)));
  }
  draw();
  changes.addEventListener("change", draw, { signal });
}

export async function newPitView(main) {
  const form = new Form(await get("new-pit"));
  async function save(values) {
    const { name } = await post(["new-pit"], values);
    await refresh();
    return name;
  }
  fill(main,
    element("h1", {}, "Describe a new pit"),
    element("p.quiet", {}, "Trucks and loaders are typical of their size. Every figure can be changed afterwards, in the pit's tables."),
    element("section.card", {}, form.element, form.problem,
      element("div.row", {},
        form.submit("How many trucks?", async values => ask(await save(values), "trucks", {})),
        form.submit("Only save it", async values => go("scenario", await save(values)), ""))));
}
