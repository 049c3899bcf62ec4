// Names in the code: the card on hover, the jump on click, and the other uses that light up.

import { ask, byId, fetchPart, isPlainClick, onKey, pathInUrl, root, step, toast, turns } from "./common.js";
import { code } from "./lines.js";
import { openPanel, withPanel } from "./panel.js";

const HOVER_DELAY_MS = 280;
const LEAVE_DELAY_MS = 220;
const MOST_USES_LIT = 2000;
const MARGIN = 8;

const card = byId("hover-card");
const cards = new Map();
const beginCard = turns();
const beginLighting = turns();
/** The name that the card is about, and whether the card stays when the pointer leaves. */
let subject = null;
let isPinned = false;
let underPointer = document.body;
let timer;

const nameOf = (node) => node.closest?.('#src a[href^="?at="]');
const placeOf = (name) => name.getAttribute("href").slice("?at=".length);
const addressOf = (route, name) => `${root}/${route}/${pathInUrl(code.dataset.path)}?at=${placeOf(name)}`;

function cardOf(name) {
  if (!cards.has(name)) {
    const loading = fetchPart(addressOf("card", name));
    cards.set(name, loading);
    loading.catch(() => cards.delete(name));
  }
  return cards.get(name);
}

function hideCard() {
  clearTimeout(timer);
  beginCard();
  card.hidden = true;
  subject = null;
  isPinned = false;
}

function showCard(name) {
  subject = name;
  card.hidden = false;
  card.style.left = "0";
  const around = name.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = card;
  const left = Math.max(MARGIN, Math.min(around.left - 12, document.documentElement.clientWidth - width - MARGIN));
  const fitsBelow = around.bottom + height + MARGIN < innerHeight;
  const top = fitsBelow || around.top - height < 100 ? around.bottom + 4 : around.top - height - 4;
  card.style.left = `${left + scrollX}px`;
  card.style.top = `${top + scrollY}px`;
}

function light(names) {
  for (const name of code.querySelectorAll(".lit")) name.classList.remove("lit");
  for (const name of names) name?.classList.add("lit");
}

async function lightUses(name) {
  if (name.classList.contains("lit")) return;
  const isLatest = beginLighting();
  light([name]);
  if (name.classList.contains("s")) return; // The file of an #include line has no other uses.
  const [line, column] = placeOf(name).split(":");
  const { path } = code.dataset;
  const answer = await ask("references", { path, line, column, within: path, limit: MOST_USES_LIT });
  if (!answer || !isLatest()) return;
  const uses = answer.references.map((use) => byId(use.line)?.querySelector(`[href="?at=${use.line}:${use.column}"]`));
  light([name, ...uses]);
}

async function preview(name) {
  const isLatest = beginCard();
  const html = await cardOf(name).catch(() => null);
  if (!html || !isLatest()) return;
  card.innerHTML = html;
  showCard(name);
  lightUses(name);
}

function showReferences(name) {
  hideCard();
  lightUses(name);
  openPanel(addressOf("symbol", name));
}

async function follow(name) {
  hideCard();
  const isLatest = beginCard();
  isPinned = true;
  try {
    const html = await cardOf(name);
    if (!isLatest()) return;
    card.innerHTML = html;
  } catch (error) {
    hideCard();
    return toast(error.message);
  }
  const { destination, choice } = card.firstElementChild.dataset;
  if (destination) {
    hideCard();
    lightUses(name);
    // So that Back returns to this line, marked.
    history.replaceState(null, "", `#${placeOf(name).split(":")[0]}`);
    location.assign(withPanel(destination));
  } else if (choice !== undefined) {
    showCard(name);
    card.querySelector(".choices a").focus({ preventScroll: true });
  } else if (name.classList.contains("s")) {
    showCard(name);
  } else {
    showReferences(name);
  }
}

// Not on `mouseover`, which also fires when the code shifts under a resting pointer, as it does when the panel opens.
function pointerMoved({ target, buttons }) {
  if (target === underPointer) return;
  underPointer = target;
  const name = nameOf(target);
  if (isPinned) return;
  clearTimeout(timer);
  if (card.contains(target) || (name && name === subject)) return;
  beginCard();
  if (name && !buttons) timer = setTimeout(preview, HOVER_DELAY_MS, name);
  else timer = setTimeout(hideCard, LEAVE_DELAY_MS);
}

function clicked(event) {
  const name = nameOf(event.target);
  if (name && isPlainClick(event)) {
    event.preventDefault();
    if (event.detail === 0 || getSelection().isCollapsed) follow(name);
  } else if (!card.contains(event.target) || event.target.closest("a")) {
    hideCard();
  }
}

function stepInCard(direction) {
  return isPinned && !card.hidden && step([...card.querySelectorAll("a")], direction);
}

if (code) {
  if (matchMedia("(hover: hover)").matches) document.addEventListener("mousemove", pointerMoved);
  document.addEventListener("click", clicked);
  code.addEventListener("focusin", ({ target }) => {
    if (!nameOf(target) || !target.matches(":focus-visible")) return;
    hideCard();
    timer = setTimeout(preview, HOVER_DELAY_MS, target);
  });
  // Dragging over a name selects text, as it would anywhere else in the code.
  code.addEventListener("mousedown", ({ target }) => {
    if (nameOf(target)) target.draggable = false;
  });
  for (const key of ["j", "ArrowDown"]) onKey(key, () => stepInCard(1));
  for (const key of ["k", "ArrowUp"]) onKey(key, () => stepInCard(-1));
  onKey("r", () => {
    const name = subject ?? nameOf(underPointer) ?? nameOf(document.activeElement);
    if (name) showReferences(name);
  });
  onKey("Escape", () => {
    if (card.hidden) {
      light([]);
      return false;
    }
    if (isPinned) subject.focus({ preventScroll: true });
    hideCard();
  });
}
