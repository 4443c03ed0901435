// One scenario: the questions to ask of it, its tables and its map.
import { ask } from "./answers.js";
import { element, fill, link, stem } from "./dom.js";
import { editor } from "./editor.js";
import { Form } from "./form.js";
import { address, get, project } from "./server.js";

export async function scenarioView(main, signal, name, tab = "ask", question) {
  const isMine = project.files.find(file => file.name === name)?.kind === "haulage";
  const tabs = { ask: "Ask", edit: isMine ? "Edit the tables" : "Edit", ...(isMine && { map: "Map" }) };
  const waiting = element("p.quiet", {}, "Opening…");
  fill(main,
    element("div.row.tabs", {},
      element("h1.grow", {}, stem(name)),
      Object.entries(tabs).map(([each, text]) =>
        element("a.button", { href: link("scenario", name, each), "aria-current": each === tab }, text)),
      element("a.button", { href: address("files", name) }, "Download")),
    waiting);
  try {
    const parts = await ({ edit: editor, map }[tab] ?? questions)(name, signal, question);
    waiting.replaceWith(...parts.filter(Boolean));
  } catch (error) {
    const mend = tab !== "edit" && element("p", {}, element("a", { href: link("scenario", name, "edit") }, "Edit it"));
    waiting.replaceWith(element("section.card", {}, element("p.problem", {}, error.message), mend));
  }
}

async function map(name) {
  const holder = element("div.map");
  new PitMap(holder, await get("scenarios", name, "map"));
  return [holder];
}

async function questions(name, signal, wanted) {
  const scenario = await get("scenarios", name);
  const open = scenario.questions.find(each => each.name === wanted) ?? scenario.questions[0];
  const form = new Form(open.fields, earlierValues(name, open.name));
  const list = scenario.questions.map(each =>
    element("a.button", { href: link("scenario", name, "ask", each.name), "aria-current": each === open },
      element("b", {}, each.title), element("small", {}, each.about)));
  const remarks = scenario.remarks.length > 0 && element("details", {},
    element("summary", {}, "What to know about this scenario"), scenario.remarks.map(text => element("p.quiet", {}, text)));
  const go = form.submit("Work it out", values => ask(name, open.name, values));
  return [element("div.split", {},
    element("div.list", {}, list),
    element("section.card", {}, element("h2", {}, open.title), form.element, form.problem, go, remarks))];
}

/** As it was last asked. A twin is first tested on the exports that it came from. */
function earlierValues(name, question) {
  const latest = wanted => project.answers.find(each => each.scenario === name && each.question === wanted)?.values;
  const fitted = question === "trust" && latest("twin");
  return latest(question) ?? (fitted ? { exports: fitted.exports, mapping: fitted.mapping, rolling: true } : {});
}
