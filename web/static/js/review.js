// Names in a diff: the card on hover. A click just follows the link.

import { byId, fetchPart, onKey, turns } from "./common.js";

const HOVER_DELAY_MS = 280;
const LEAVE_DELAY_MS = 220;
const MARGIN = 8;

const card = byId("hover-card");
const beginCard = turns();
let timer;

function hide() {
  beginCard();
  card.hidden = true;
}

async function show(name) {
  const isLatest = beginCard();
  const html = await fetchPart(name.href).catch(() => null);
  if (!isLatest()) return;
  if (!html) return hide();
  card.innerHTML = html;
  card.hidden = false;
  card.style.left = "0";
  const around = name.getBoundingClientRect();
  const left = Math.min(around.left - 12, document.documentElement.clientWidth - card.offsetWidth - MARGIN);
  const fitsBelow = around.bottom + card.offsetHeight + MARGIN < innerHeight;
  const above = around.top - card.offsetHeight - 4;
  card.style.left = `${Math.max(MARGIN, left) + scrollX}px`;
  card.style.top = `${(fitsBelow || above < 100 ? around.bottom + 4 : above) + scrollY}px`;
}

document.addEventListener("mouseover", ({ target, buttons }) => {
  clearTimeout(timer);
  if (card.contains(target)) return;
  const name = !buttons && target.closest(".diff .text a");
  timer = name ? setTimeout(show, HOVER_DELAY_MS, name) : setTimeout(hide, LEAVE_DELAY_MS);
});
// Dragging over a name selects text, as it would anywhere else in the diff.
document.addEventListener("mousedown", ({ target }) => {
  if (target.matches(".diff .text a")) target.draggable = false;
});
onKey("Escape", () => (card.hidden ? false : hide()));
