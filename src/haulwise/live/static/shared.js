// What every part of the page uses. Names go in as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const whole = (number) => (Math.round(number) || 0).toLocaleString("en-GB");
const signed = (number) => `${Math.round(number) < 0 ? "−" : "+"}${whole(Math.abs(number))}`;
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// The service's last answers.
const known = { pit: null, status: null, map: null };

function span(minutes) {
  if (minutes === null) return "none";
  if (minutes < 1) return `${(60 * minutes).toFixed(minutes < 0.1 ? 1 : 0)} s`;
  return minutes < 20 ? `${minutes.toFixed(1)} min` : `${whole(minutes)} min`;
}

function clockTime(seconds, timeStyle = "short") {
  return new Date(1000 * seconds).toLocaleTimeString("en-GB", { timeStyle });
}

// The service's time after so many hours, or null if none are given.
const hoursOn = (hours) => (hours === "" ? null : known.status.now + 3600 * Number(hours));

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The first column is names, and the rest are figures.
function table(header, rows) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell, k) => element(tag, { className: k ? "" : "label" }, ...[cell].flat())));
  return element("table", {}, element("thead", {}, line("th", header)), element("tbody", {}, ...rows.map((row) => line("td", row))));
}

function write(node, text, bad) {
  if (node.textContent !== text) node.textContent = text;
  if (bad !== undefined) node.classList.toggle("bad", bad);
}

const say = (id, text, bad) => write(byId(id), text, bad);

// Builds an element's contents again only when `content` has changed, so that nothing moves under a finger for nothing.
function rebuild(node, content, build) {
  const key = JSON.stringify(content);
  if (node.builtFrom !== key) node.replaceChildren(...build());
  node.builtFrom = key;
}

// The service answered, and said no.
class Refused extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

let token = null; // once the one that the browser holds is no longer accepted

async function call(path, body, seconds = 5) {
  const headers = { "X-Requested-With": "fetch", ...(token && { Authorization: `Bearer ${token}` }) };
  const post = body && { method: "POST", body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } };
  // The page's own address may hold a user name and the token, which fetch refuses.
  const address = new URL(path, location.origin + location.pathname);
  const response = await fetch(address, { headers, ...post, signal: AbortSignal.timeout(1000 * seconds) });
  const reply = await response.json();
  if (!response.ok) throw new Refused(response.status, reply.detail);
  return reply;
}
