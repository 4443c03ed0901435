// One answer, or two side by side: its progress while it is worked out, and then its page.
import { button, element, fill, go, link, stem } from "./dom.js";
import { address, changes, post, project, refresh, remove } from "./server.js";

export async function ask(scenario, question, values) {
  const { name } = await post(["answers"], { scenario, question, values });
  await refresh();
  go("answer", name);
}

const when = answer => new Date(answer.asked).toLocaleString([], { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", hour12: false });

export function statusOf(answer) {
  if (answer.progress) return answer.progress.ahead ? "waiting its turn" : "working…";
  return { done: when(answer), failed: "no answer", cancelled: "cancelled", waiting: "cut short" }[answer.status];
}

export function answersView(main, signal, ...names) {
  fill(main, element("div.answers", {}, names.slice(0, 2).map(name => panel(name, names.length === 1, signal))));
  // The browser would print only as much of the page as its frame shows.
  addEventListener("keydown", event => {
    const frame = main.querySelector("iframe");
    if (frame && event.key === "p" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      frame.contentWindow.print();
    }
  }, { signal });
}

function panel(name, alone, signal) {
  const holder = element("section.answer"), bar = element("progress"), said = element("p", { role: "status" });
  let drawn;
  function draw() {
    const answer = project.answers.find(each => each.name === name);
    if (!answer) return fill(holder, element("p", {}, "This answer is no longer in the project."));
    if (answer.progress) showProgress(answer.progress, bar, said);
    if (drawn === (drawn = answer.progress ? "working" : answer.status)) return;
    const about = [element("a", { href: link("scenario", answer.scenario) }, stem(answer.scenario)), `, ${when(answer)}`];
    const title = element("div.grow", {}, element("h1", {}, answer.title), element("small", {}, about));
    if (answer.progress) {
      const cancel = button("Cancel", () => post(["answers", name, "cancel"]).then(refresh));
      const meanwhile = element("small", {}, "You can do other things meanwhile. The answer will be in the list on the left.");
      fill(holder, element("div.row", {}, title), element("div.card", {}, bar, said, meanwhile, cancel));
    } else {
      fill(holder, (answer.status === "done" ? finished : unfinished)(answer, title, alone));
    }
  }
  draw();
  changes.addEventListener("change", draw, { signal });
  return holder;
}

function showProgress({ ahead, share, said: words, seconds }, bar, said) {
  if (share && !words) bar.value = share;
  else bar.removeAttribute("value");
  const doing = words || (share ? `Simulating: ${Math.round(100 * share)} %.` : "Working it out.");
  said.textContent = ahead ? `Waiting for ${ahead} earlier ${ahead > 1 ? "questions" : "question"}.` : `${doing} ${Math.round(seconds)} s so far.`;
}

const removing = answer => button("Remove", () => remove("answers", answer.name).then(refresh).then(() => go()));
const again = answer => (answer.question === "twin" ? link("exports") : link("scenario", answer.scenario, "ask", answer.question));

function unfinished(answer, title) {
  const why = { cancelled: "You cancelled this.", waiting: "The workbench was closed before this was worked out." };
  return [
    element("div.row", {}, title, removing(answer)),
    element("div.card", {},
      element(answer.status === "failed" ? "p.problem" : "p", {}, why[answer.status] ?? answer.text),
      element("a.button.primary", { href: again(answer) }, "Ask again")),
  ];
}

function finished(answer, title, alone) {
  const { name } = answer;
  const frame = element("iframe", { src: address("answers", name, "page.html"), title: answer.title });
  const commands = element("div.card", { hidden: true },
    element("small", {}, `In the project's folder, this asks the same again. For the files exactly as they were, run it in answers/${name}/inputs.`),
    Object.entries(answer.commands).map(([label, text]) => [element("b", {}, label), element("pre", {}, text)]),
    element("a.button", { href: address("answers", name, "command") }, "Download command"));
  const others = project.answers.filter(each => each.status === "done" && each.name !== name);
  const compare = element("select", { "aria-label": "Compare with", onchange: () => go("answer", name, compare.value) },
    element("option", {}, "Compare with…"),
    others.map(each => element("option", { value: each.name }, `${stem(each.scenario)}: ${each.title} ${when(each)}`)));
  const next = answer.question === "twin" ? ["Ask this twin a question", link("scenario", answer.scenario)] : ["Ask again", again(answer)];
  return [
    element("div.row", {}, title,
      alone ? [element(answer.question === "twin" ? "a.button.primary" : "a.button", { href: next[1] }, next[0]), removing(answer)]
        : element("a.button", { href: link("answer", name) }, "Show alone")),
    element("div.row", {},
      button("Print", () => frame.contentWindow.print()),
      element("a.button", { href: address("answers", name, "page") }, "Download page"),
      element("a.button", { href: address("answers", name, "workbook") }, "Download workbook"),
      button("Command", () => (commands.hidden = !commands.hidden)),
      alone && others.length > 0 && compare),
    commands, frame,
  ];
}
