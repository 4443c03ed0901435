// Shows how each column of the exports was read, lets the user correct it, and asks for the twin.
import { delayCodesCard } from "./delay-codes.js";
import { button, element, fill, go, sentenceCase } from "./dom.js";
import { Form } from "./form.js";
import { fileButton, get, post, project, refresh, tables } from "./server.js";

const KINDS = { cycles: "Haul cycles", delays: "Delays", refuellings: "Refuellings", roads: "Roads", locations: "Locations" };
const fresh = () => ({ files: [], kinds: {}, columns: {}, delays: {}, options: {}, name: "My mine" });

// What the user has chosen so far. It outlasts a reload.
const chosen = { ...fresh(), ...JSON.parse(sessionStorage.getItem("exports")) };
const keep = () => sessionStorage.setItem("exports", JSON.stringify(chosen));
const firstUsed = {}; // by file, the headings that had a role when it was first shown

export function addExports(names) {
  const isOpen = location.hash === "#/exports";
  if (!isOpen) Object.assign(chosen, fresh());
  chosen.files = [...new Set([...chosen.files, ...names])];
  keep();
  if (isOpen) dispatchEvent(new Event("hashchange"));
  else go("exports");
}

export async function exportsView(main) {
  chosen.files = chosen.files.filter(name => project.files.some(file => file.name === name));
  if (!chosen.files.length) return go();
  const naming = new Form([{ name: "name", label: "Name of the mine", kind: "text" }], chosen);
  const options = new Form(await get("exports"), chosen.options);
  const verdict = element("div.grow", { role: "status" }), files = element("div.list");
  const settings = element("details.card", {}, element("summary", {}, "Units, dates and shifts"), options.element, options.problem);
  let read, latest;

  const fit = naming.submit("Fit the twin", async ({ name }) => {
    for (const file of read.files) confirmGuesses(file);
    const answer = await post(["exports", "twin"], { ...chosen, name });
    await refresh();
    go("answer", answer.name);
  });

  async function reread() {
    keep();
    if (!chosen.files.length) return go();
    const mine = (latest = {});
    fit.disabled = true;
    fill(verdict, element("p", {}, "Reading the files…"));
    await options.attempt(async () => {
      const reply = await post(["exports", "columns"], chosen);
      if (mine !== latest) return;
      read = reply;
      const guessing = read.files.some(file => file.columns.some(column => column.doubt));
      const lacking = read.files.some(file => file.problem || Object.keys(file.lacking).length);
      fit.disabled = lacking || (Boolean(read.problem) && !guessing);
      settings.open ||= Boolean(read.problem) && !guessing && !lacking;
      fill(verdict,
        read.summary && element("p", {}, element("b", {}, read.summary)),
        read.problem && !guessing && element("p.problem", {}, read.problem),
        guessing && element("p.caution", {}, "The columns marked in yellow are guesses. Correct any that are wrong."),
        read.notes.length > 0 && element("details", {}, element("summary", {}, "What was assumed"),
          read.notes.map(note => element("p.quiet", {}, note))));
      const unused = tables().filter(name => !chosen.files.includes(name));
      fill(files, read.files.map(file => fileCard(file, read, reread)),
        read.delay_codes && delayCodesCard(read, chosen.delays, keep),
        unused.length > 0 && element("section.card", {}, element("h2", {}, "Other files in the project"),
          element("div.row", {}, unused.map(name => button(`Use ${name} too`, () => addExports([name]))))));
    });
    if (mine === latest && settings.querySelector(".problem:not(:empty)")) {
      settings.open = true;
      fill(verdict);
    }
  }

  options.element.onchange = () => ((chosen.options = options.values), reread());
  naming.element.oninput = () => (Object.assign(chosen, naming.values), keep());
  fill(main,
    element("div.row", {},
      element("h1.grow", {}, "Check how your export was read"),
      fileButton("Add more files…", added => addExports(added.map(file => file.name))),
      button("Undo my corrections", () => (Object.assign(chosen, { kinds: {}, columns: {}, delays: {} }), reread()))),
    element("section.card", {}, element("div.row", {}, verdict, naming.element, fit), naming.problem),
    settings, files);
  await reread();
}

function fileCard(file, read, reread) {
  const kind = element("select", { "aria-label": `What ${file.name} holds` },
    Object.entries(KINDS).map(([value, text]) => element("option", { value }, text)));
  kind.value = file.kind ?? "cycles";
  kind.onchange = () => {
    if (kind.value === "cycles") delete chosen.kinds[file.name];
    else chosen.kinds[file.name] = kind.value;
    reread();
  };
  const leaveOut = button("Leave out", () => {
    chosen.files = chosen.files.filter(name => name !== file.name);
    delete chosen.kinds[file.name];
    reread();
  });
  const headings = ["Your column", "For example", "Read as", "Unit", "Known by"].map(text => element("th", {}, text));
  // Those that are in use come first. A correction does not move its row from under the pointer.
  const ahead = (firstUsed[`${file.name} ${file.kind}`] ??= file.columns.filter(each => each.role).map(each => each.heading));
  const inOrder = [...file.columns].sort((a, b) => ahead.includes(b.heading) - ahead.includes(a.heading));
  const rows = inOrder.map(column => element(column.doubt ? "tr.doubt" : "tr", {},
    element("td", {}, element("b", {}, column.heading)),
    element("td.quiet", {}, column.examples.map(text => text.slice(0, 30)).join(" · ")),
    element("td", {}, roleChoice(file, column, read, reread)),
    element("td", {}, column.unit),
    element("td.quiet", {}, column.doubt ? `A guess: ${column.doubt}` : column.known_by.replace("the mapping", "you"))));
  return element("section.card", {},
    element("div.row", {}, element("h2.grow", {}, file.name), kind, leaveOut),
    file.problem && element("p.problem", {}, file.problem),
    Object.entries(file.lacking).map(([role, why]) => element("p.caution", {}, `Choose the column for "${sentenceCase(inWords(role, file, read))}": ${why}.`)),
    rows.length > 0 && element("table.columns", {}, element("tr", {}, headings), rows));
}

const inWords = (role, file, read) => Object.assign({}, ...Object.values(read.roles[file.kind]))[role] ?? role;

function roleChoice(file, column, read, reread) {
  const groups = read.roles[file.kind];
  if (column.role && !Object.values(groups).some(roles => column.role in roles)) return sentenceCase(column.role);
  const choice = element("select", { "aria-label": `Read ${column.heading} as` },
    element("option", { value: "" }, "Not used"),
    Object.entries(groups).map(([label, roles]) => element("optgroup", { label },
      Object.entries(roles).map(([value, about]) => element("option", { value }, sentenceCase(about))))));
  choice.value = column.role;
  choice.onchange = () => {
    const [before, after] = [column.role, choice.value];
    // Durations with one role are added up. Any other role has only one column.
    for (const other of file.columns) if (other.role === after && !read.summed.includes(after)) other.role = "";
    column.role = after;
    for (const role of [before, after].filter(Boolean)) settle(file, role);
    confirmGuesses(file);
    reread();
  };
  return choice;
}

function settle(file, role) {
  const headings = file.columns.filter(column => column.role === role).map(column => column.heading);
  chosen.columns[role] = headings.length > 1 ? headings : headings.join("");
}

/** A mapping drops any guess that it does not name, so those that the user has let stand are named. */
function confirmGuesses(file) {
  for (const column of file.columns) if (column.doubt && column.role) settle(file, column.role);
}
