// Edits a scenario: checks it as the user types, and saves it. Edits that are not yet saved outlast a reload.
import { button, element, fill, go, notify, stem } from "./dom.js";
import { get, post, refresh } from "./server.js";
import { Sheets } from "./sheets.js";

const PAUSE = 400; // milliseconds after the last key, before the check

export async function editor(name, signal) {
  const key = `unsaved ${name}`, unsaved = JSON.parse(sessionStorage.getItem(key));
  const file = unsaved ?? (await get("scenarios", name, "editor"));
  const status = element("p.grow", { role: "status" }), messages = element("div.list");
  const caution = element("p.caution", { hidden: !file.lost },
    `Saving here would drop ${file.lost}. To keep the file whole, save a copy, or edit it outside the workbench.`);
  let changed = Boolean(unsaved), timer, latest;

  const sheets = file.sheets && new Sheets(file.sheets, edited);
  const text = !sheets && element("textarea", { value: file.text, spellcheck: false, "aria-label": name });
  if (text) text.oninput = () => ((file.text = text.value), edited());

  function edited() {
    changed = true;
    status.textContent = "Not saved yet.";
    clearTimeout(timer);
    timer = setTimeout(() => (keep(), sheets && send({})), PAUSE);
  }

  function keep() {
    try {
      if (changed) sessionStorage.setItem(key, JSON.stringify(file));
    } catch {
      sessionStorage.removeItem(key); // too large for the browser, which still asks before it closes
    }
  }

  async function send(how) {
    const mine = (latest = {});
    try {
      const contents = sheets ? { tables: sheets.tables } : { text: file.text };
      const reply = await post(["scenarios", name, "editor"], { version: file.version, ...contents, ...how });
      if (mine === latest) showCheck(reply);
      return reply;
    } catch (error) {
      fill(messages, element("p.problem", {}, error.message));
      return {};
    }
  }

  function showCheck({ mistakes = [], remarks = [] }) {
    for (const each of mistakes) each.text = each.text[0].toUpperCase() + each.text.slice(1);
    sheets?.mark(mistakes);
    const toMend = mistakes.length === 1 ? "1 thing to correct" : `${mistakes.length} things to correct`;
    status.textContent = mistakes.length ? `${toMend} before it can be saved.` : changed ? "No mistakes. Not saved yet." : "Saved.";
    status.classList.toggle("problem", mistakes.length > 0);
    const [first] = mistakes;
    const doubts = remarks.filter(each => each.startsWith("Check ")), others = remarks.filter(each => !doubts.includes(each));
    fill(messages,
      first && element("div.row", {}, element("p.problem.grow", {}, first.sheet ? `${first.sheet}: ${first.text}` : first.text),
        first.sheet && button("Show me", () => sheets.reveal(first))),
      doubts.map(each => element("p.caution", {}, each)),
      others.length > 0 && element("details.quiet", {}, element("summary", {}, "What to know about this scenario"), others.map(each => element("p", {}, each))));
  }

  async function save(copy_as) {
    if (file.lost && !copy_as && !confirm(`Saving drops ${file.lost} from ${name}. Save it anyway?`)) return;
    clearTimeout(timer);
    const reply = await send({ save: true, copy_as });
    if (!reply.saved) return keep();
    changed = false;
    file.version = reply.version;
    file.lost = "";
    caution.hidden = true;
    sessionStorage.removeItem(key);
    showCheck(reply);
    notify(copy_as ? `Saved as ${reply.saved}.` : "Saved. The version before is in the folder named earlier.");
    await refresh();
    if (copy_as) go("scenario", reply.saved, "edit");
  }

  function saveCopy() {
    const called = prompt("A name for the copy", `${stem(name)} copy`);
    return called && save(called.trim() + (sheets ? ".xlsx" : ".toml"));
  }

  function discard() {
    clearTimeout(timer);
    changed = false;
    sessionStorage.removeItem(key);
    dispatchEvent(new Event("hashchange"));
  }

  addEventListener("beforeunload", event => changed && (keep(), event.preventDefault()), { signal });
  signal.addEventListener("abort", () => {
    keep();
    if (changed) notify(`Your changes to ${name} are not saved, so questions do not use them yet.`);
  });
  if (sheets) send({});
  return [
    element("div.row", {}, status, button("Discard changes", discard), button("Save a copy…", saveCopy), button("Save", () => save(), ".primary")),
    caution,
    messages,
    sheets ? sheets.element : text,
  ];
}
