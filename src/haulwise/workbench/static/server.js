// Talks to the server, and keeps what it last said of the project.
import { element, notify } from "./dom.js";

export const project = { files: [], answers: [], folder: "" };
export const changes = new EventTarget(); // "change" is sent whenever `project` has been fetched again

export const address = (...parts) => "/api/" + parts.map(encodeURIComponent).join("/");
export const get = (...parts) => request(address(...parts));
export const remove = (...parts) => request(address(...parts), { method: "DELETE" });

export function post(parts, body = {}) {
  const headers = { "content-type": "application/json" };
  return request(address(...parts), { method: "POST", headers, body: JSON.stringify(body) });
}

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The workbench is not running. Start it again with: haulwise open\nWhat was saved is safe.");
  });
  const reply = await response.json().catch(() => ({ detail: "Something went wrong. The workbench's window says what." }));
  if (!response.ok) throw Object.assign(new Error(reply.detail), { field: reply.field });
  return reply;
}

export async function refresh() {
  const [described, answers] = await Promise.all([get("project"), get("answers")]);
  Object.assign(project, described, { answers });
  changes.dispatchEvent(new Event("change"));
}

/** Gives the files as the project now has them. One that is refused does not stop the others. */
export async function upload(files) {
  const added = [], remarks = [];
  for (const file of files) {
    try {
      if (file.size > project.limit?.bytes) throw new Error(`${file.name}: ${project.limit.text}`);
      notify(`Adding ${file.name}…`);
      added.push(await request(address("files", file.name), { method: "PUT", body: file }));
      const { name } = added.at(-1);
      if (name !== file.name) remarks.push(`The project has another ${file.name}, so this one is ${name}.`);
    } catch (error) {
      remarks.push(error.message);
    }
  }
  notify(remarks.join("\n"));
  await refresh();
  return added;
}

/** A button that lets the user choose files, and hands them on once they are in the project. */
export function fileButton(label, onAdded, kind = "") {
  const input = element("input", { type: "file", multiple: true, hidden: true });
  input.onchange = async () => {
    const added = await upload([...input.files]);
    input.value = "";
    if (added.length) onAdded(added);
  };
  return [element(`button${kind}`, { type: "button", onclick: () => input.click() }, label), input];
}

export const tables = () => project.files.filter(file => file.kind === "table").map(file => file.name);
export const isScenario = file => !["table", "text"].includes(file.kind);
