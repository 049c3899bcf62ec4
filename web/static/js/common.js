// What the other modules share.

const OUTDATED = 409;

export const root = document.documentElement.dataset.root;

/** The indexed revision that the page is of, or null for the working tree. */
export const revision = document.documentElement.dataset.revision || null;

export const byId = (id) => document.getElementById(id);

export const pathInUrl = (path) => path.split("/").map(encodeURIComponent).join("/");

/** A click that is not meant to open a new tab or window. */
export const isPlainClick = (event) =>
  event.button === 0 && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);

export function element(tag, text, attributes = {}) {
  const made = document.createElement(tag);
  made.textContent = text;
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** The server refuses a request that names a version of a file which it no longer has. */
async function request(url) {
  const response = await fetch(url).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.status === OUTDATED) dispatchEvent(new Event("outdated"));
  return response;
}

/** Part of a page, rendered and escaped by the server. A failure throws the server's own message. */
export async function fetchPart(address) {
  const response = await request(withArguments(address, { part: true }));
  // Whatever a proxy makes of the address, a raw file must never be taken for markup.
  if (response.ok && response.headers.get("Content-Type")?.startsWith("text/html")) return response.text();
  throw await failure(response);
}

/** The same for a page that answers with data. */
export async function fetchData(address) {
  const response = await request(withArguments(address, { part: true }));
  if (response.ok) return response.json();
  throw await failure(response);
}

async function failure(response) {
  const alert = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("[role=alert]");
  return new Error(alert?.textContent ?? `The server answered ${response.status}.`);
}

/** An answer of the API, or null: whatever uses this can do without. */
export const ask = (question, parameters) =>
  fetchData(withArguments(`${root}/api/${question}`, { ...parameters, rev: revision })).catch(() => null);

/** Notes something about this entry of the browser's history, for when Back or Forward returns to it. */
export function remember(changes, address = location.href) {
  history.replaceState({ ...history.state, ...changes }, "", address);
}

/** Gives a function to call at the start of each request. What that returns tells if no later one has begun. */
export function turns() {
  let latest = 0;
  return () => {
    const mine = ++latest;
    return () => mine === latest;
  };
}

/** Changes arguments of the address without loading anything. Null removes one. */
export function withArguments(address, changes) {
  const url = new URL(address, location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  return url;
}

/** On a page of results, the controls beside the query take effect at once. */
export function searchAgain() {
  const box = byId("query-box");
  if (byId("results") && box.value) box.form.requestSubmit();
}

const keyActions = new Map();

/** A later action for a key is asked first, and passes the key on by returning false. */
export function onKey(key, action) {
  keyActions.set(key, [action, ...(keyActions.get(key) ?? [])]);
}

document.addEventListener("keydown", (event) => {
  const isAltGraph = event.getModifierState?.("AltGraph");
  if (event.defaultPrevented || event.metaKey || ((event.ctrlKey || event.altKey) && !isAltGraph)) return;
  if (document.querySelector("dialog[open]")) return;
  if (event.target.matches("input:not([type=radio], [type=checkbox]), select, textarea")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (keyActions.get(event.key)?.some((action) => action(event) !== false)) event.preventDefault();
});

let toastTimer;

export function toast(message) {
  byId("page-toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("page-toast").textContent = ""), 2000 + 40 * message.length);
}

/** Moves the focus along a list: from the item that has it, else from `fallback`, else to the first in view. */
export function step(items, direction, fallback = null) {
  if (!items.length) return false;
  const current = items.includes(document.activeElement) ? document.activeElement : fallback;
  const top = document.querySelector(".top").getBoundingClientRect().bottom;
  const next = current
    ? items[items.indexOf(current) + direction]
    : items.find((item) => item.getBoundingClientRect().top >= top);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
  return true;
}
