// The side panel. The address names what it shows, so it survives a reload, Back, and going to another file.

import { byId, element, fetchPart, isPlainClick, onKey, revision, root, step, turns, withArguments } from "./common.js";

const ROUTES = /^(symbol\/|includers\/|timeline$)/;

const panel = byId("side-panel");
const beginRequest = turns();
let shown = null;

const stateInAddress = () => new URLSearchParams(location.search).get("panel");
const rows = () => [...panel.querySelectorAll("details[open] [data-step]")];

/** The address of a file, with the panel staying as it is. A line of this very file needs no loading. */
export function withPanel(address) {
  const url = withArguments(address, { panel: shown });
  const isThisFile = url.pathname === location.pathname && url.searchParams.get("r") === revision;
  return isThisFile && url.hash && byId("src") ? new URL(url.hash, location.href) : url;
}

export function openPanel(address) {
  const url = new URL(address, location.href);
  const state = url.pathname.slice(root.length + 1) + url.search;
  history.replaceState(null, "", withArguments(location.href, { panel: state }));
  show(state);
}

function closePanel() {
  if (panel.hidden) return false;
  history.replaceState(null, "", withArguments(location.href, { panel: null }));
  show(null);
}

async function show(state) {
  // The state comes from the address, which anyone can write. Only the panel's own routes may fill it.
  const url = new URL(`${root}/${state}`, location.href);
  const isOurs = url.origin === location.origin && url.pathname.startsWith(`${root}/`);
  shown = state && isOurs && ROUTES.test(url.pathname.slice(root.length + 1)) ? state : null;
  const isLatest = beginRequest();
  panel.hidden = !shown;
  if (!shown) return panel.replaceChildren();
  panel.ariaBusy = "true";
  if (!panel.children.length) panel.append(element("p", "Looking…", { class: "empty" }));
  try {
    const html = await fetchPart(url);
    if (!isLatest()) return;
    panel.innerHTML = html;
  } catch (error) {
    if (!isLatest()) return;
    const close = element("button", "×", { class: "close", "aria-label": "Close" });
    panel.replaceChildren(close, element("p", error.message, { class: "empty" }));
  }
  panel.ariaBusy = "false";
  panel.scrollTop = 0;
  markCurrentRow();
}

function markCurrentRow() {
  panel.querySelector(".row[aria-current]")?.removeAttribute("aria-current");
  const here = decodeURIComponent(location.pathname);
  const row = rows().find((one) => one.hash === location.hash && decodeURIComponent(one.pathname) === here);
  if (!row) return;
  row.ariaCurrent = "true";
  const offset = row.getBoundingClientRect().top - panel.getBoundingClientRect().top;
  if (offset < 80 || offset > panel.clientHeight - 40) panel.scrollTop += offset - panel.clientHeight / 2;
}

document.addEventListener("click", (event) => {
  if (event.target.closest("#side-panel .close")) return closePanel();
  const link = event.target.closest("a[href]");
  if (!link || !isPlainClick(event)) return;
  if (link.closest("[data-panel]")) {
    event.preventDefault();
    openPanel(link.href);
  } else if (link.closest("#side-panel, #hover-card") && link.pathname.startsWith(`${root}/xref/`)) {
    event.preventDefault();
    location.assign(withPanel(link.href));
  }
});

addEventListener("popstate", () => stateInAddress() !== shown && show(stateInAddress()));
addEventListener("hashchange", markCurrentRow);
onKey("Escape", closePanel);
for (const [key, direction] of [["j", 1], ["k", -1]]) {
  onKey(key, () => step(rows(), direction, panel.querySelector(".row[aria-current]")));
}
show(stateInAddress());
