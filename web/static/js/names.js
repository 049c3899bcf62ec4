// Names in the code: the card on hover, the jump on click, and the other uses that light up.
// A name is a link, or else one of the tokens that tokens.js finds.

import { ask, byId, fetchPart, isPlainClick, onKey, pathInUrl, revision, root, step, toast, turns } from "./common.js";
import { code, leaveFrom } from "./lines.js";
import { seen } from "./outdated.js";
import { openPanel, withPanel } from "./panel.js";
import { lightRanges, rangeAt, tokenAt } from "./tokens.js";

const HOVER_DELAY_MS = 280;
const LEAVE_DELAY_MS = 220;
// The file that a card leads to may change too.
const CARD_KEPT_MS = 10_000;
const MOST_USES_LIT = 2000;
const MARGIN = 8;

const card = byId("hover-card");
const cards = new Map();
const beginCard = turns();
const beginLighting = turns();
/** The name that the card is about, and whether the card stays when the pointer leaves. */
let subject = null;
let isPinned = false;
/** An element or a token. */
let underPointer = document.body;
let timer;

const isToken = (name) => name.range !== undefined;
const isInclude = (name) => name.classList?.contains("s");
const nameOf = (node) => (isToken(node) ? node : node.closest?.('#src a[href^="?at="]'));
const placeOf = (name) => name.place ?? new URLSearchParams(name.search).get("at");
const lineOf = (name) => Number(placeOf(name).split(":")[0]);
const queryOf = (name) => `?at=${placeOf(name)}&seen=${seen}${revision ? `&r=${encodeURIComponent(revision)}` : ""}`;
const addressOf = (route, name) => `${root}/${route}/${pathInUrl(code.dataset.path)}${queryOf(name)}`;

function cardOf(name) {
  if (!cards.has(name)) {
    const loading = fetchPart(addressOf("card", name) + (isToken(name) ? "&if_known=true" : ""));
    cards.set(name, loading);
    const forget = () => cards.delete(name);
    loading.then(() => setTimeout(forget, CARD_KEPT_MS), forget);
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
  const around = (name.range ?? name).getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = card;
  const left = Math.max(MARGIN, Math.min(around.left - 12, document.documentElement.clientWidth - width - MARGIN));
  const fitsBelow = around.bottom + height + MARGIN < innerHeight;
  const top = fitsBelow || around.top - height < 100 ? around.bottom + 4 : around.top - height - 4;
  card.style.left = `${left + scrollX}px`;
  card.style.top = `${top + scrollY}px`;
}

function light(names) {
  for (const name of code.querySelectorAll(".lit")) name.classList.remove("lit");
  for (const name of names) name?.classList?.add("lit");
  lightRanges(names.map((name) => name?.range).filter(Boolean));
}

async function lightUses(name) {
  if (name.classList?.contains("lit")) return;
  const isLatest = beginLighting();
  light([name]);
  if (isInclude(name)) return; // The file of an #include line has no other uses.
  const [line, column] = placeOf(name).split(":");
  const { path } = code.dataset;
  const answer = await ask("references", { path, line, column, seen, within: path, limit: MOST_USES_LIT });
  if (!answer || !isLatest()) return;
  const uses = answer.references.map(useAt);
  light(isToken(name) && uses.some(Boolean) ? uses : [name, ...uses]);
}

function useAt({ line, column, role }) {
  const link = (at) => byId(line)?.querySelector(`[href="?at=${line}:${at}"], [href^="?at=${line}:${at}&"]`);
  if (link(column)) return link(column);
  const range = rangeAt(line, column);
  const isDestructor = String(range) === "~" && role !== "call";
  return (isDestructor && link(column + 1)) || { range };
}

async function preview(name) {
  const isLatest = beginCard();
  const html = await cardOf(name).catch(() => null);
  if (!isLatest()) return;
  if (!html) return hideCard();
  card.innerHTML = html;
  showCard(name);
  if (isToken(name) && "unbound" in card.firstElementChild.dataset) return;
  code.classList.toggle("on-operator", isToken(name) && name === underPointer);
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
  const { destination, choice, unbound } = card.firstElementChild.dataset;
  if (destination) {
    hideCard();
    lightUses(name);
    leaveFrom(lineOf(name));
    location.assign(withPanel(destination));
  } else if (choice !== undefined) {
    showCard(name);
    card.querySelector(".choices a").focus({ preventScroll: true });
  } else if (isInclude(name) || (isToken(name) && unbound !== undefined)) {
    showCard(name);
  } else {
    showReferences(name);
  }
}

/** Whether a token leads anywhere is known only once its card has come. Until then the click changes nothing. */
async function followToken(token) {
  hideCard();
  const isLatest = beginCard();
  const html = await cardOf(token).catch(() => null);
  if (html && isLatest() && getSelection().isCollapsed) follow(token);
}

// Not on `mouseover`, which also fires when the code shifts under a resting pointer, as it does when the panel opens.
function pointerMoved(event) {
  const { target, buttons } = event;
  const pointed = (!buttons && tokenAt(event)) || target;
  if (pointed === underPointer) return;
  underPointer = pointed;
  code.classList.remove("on-operator");
  const name = nameOf(pointed);
  if (isPinned) return;
  clearTimeout(timer);
  if (card.contains(target) || (name && name === subject)) return;
  beginCard();
  if (name && !buttons) timer = setTimeout(preview, HOVER_DELAY_MS, name);
  else timer = setTimeout(hideCard, LEAVE_DELAY_MS);
}

function clicked(event) {
  const name = nameOf(event.target);
  const token = event.detail === 1 && isPlainClick(event) && getSelection().isCollapsed && tokenAt(event);
  if (token) {
    followToken(token);
  } else if (name && isPlainClick(event)) {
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
  // On the card itself, and so before the panel's script follows the link.
  card.addEventListener("click", ({ target }) => {
    if (subject && target.closest("a:not([data-panel])")) leaveFrom(lineOf(subject));
  });
  // For a new tab or a copied link. Spelled out in each of a page's thousands of links, it would slow it down.
  for (const type of ["pointerdown", "focusin"]) {
    code.addEventListener(type, ({ target }) => {
      const name = nameOf(target);
      if (name) name.setAttribute("href", queryOf(name));
    });
  }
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
    if (name && (!isToken(name) || name === subject)) showReferences(name);
  });
  onKey("Escape", () => {
    if (card.hidden) {
      light([]);
      return false;
    }
    if (isPinned) subject.focus?.({ preventScroll: true });
    hideCard();
  });
}
