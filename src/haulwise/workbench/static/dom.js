// Builds the page. Text always goes in as text, never as markup.

/** element("a.button", { href: "#/" }, "Start"). Children that are null or false are left out. */
export function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "list") value && made.setAttribute(name, value);
    else made[name] = value;
  }
  fill(made, ...children);
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(child => child || child === 0));
}

/** It is disabled while its action runs, so that a double click acts once. */
export function button(label, action, kind = "") {
  const made = element(`button${kind}`, { type: "button" }, label);
  made.onclick = async () => {
    made.disabled = true;
    try {
      await action();
    } catch (error) {
      notify(error.message);
    } finally {
      made.disabled = false;
    }
  };
  return made;
}

let noticeTimer;

export function notify(text) {
  const notice = document.getElementById("notice");
  notice.textContent = text;
  notice.hidden = !text;
  notice.onclick = () => (notice.hidden = true);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(notice.onclick, 5000 + 60 * text.length);
}

export const link = (...parts) => "#/" + parts.map(encodeURIComponent).join("/");
export const go = (...parts) => (location.hash = link(...parts));
export const stem = name => name.replace(/\.[^.]*$/, "");
export const sentenceCase = name => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
