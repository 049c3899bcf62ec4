// The dialog that goes to a file by some letters of its path, or to a pasted place.

import { byId, element, fetchPart, isPlainClick, onKey, root, turns } from "./common.js";

const dialog = byId("file-finder");
const box = dialog.querySelector("input");
const list = dialog.querySelector(".found");
const beginRequest = turns();
let pending = Promise.resolve();

function open() {
  dialog.showModal();
  box.select();
  pending = refresh();
}

async function refresh() {
  const isLatest = beginRequest();
  try {
    const html = await fetchPart(`${root}/find?${new URLSearchParams({ q: box.value })}`);
    if (!isLatest()) return;
    list.innerHTML = html;
  } catch (error) {
    list.replaceChildren(element("p", error.message));
  }
  choose(list.querySelector("a"));
}

const chosen = () => list.querySelector("[aria-current]");

function choose(link) {
  if (!link) return;
  chosen()?.removeAttribute("aria-current");
  link.ariaCurrent = "true";
  link.scrollIntoView({ block: "nearest" });
}

onKey("t", open);
byId("find-link").addEventListener("click", (event) => {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  open();
});
list.addEventListener("click", () => dialog.close());
box.addEventListener("input", () => (pending = refresh()));
box.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "ArrowDown") choose(chosen()?.nextElementSibling);
  else if (event.key === "ArrowUp") choose(chosen()?.previousElementSibling);
  // A quick typist presses Enter before the last letters are answered.
  else if (event.key === "Enter") pending.then(() => chosen()?.click());
  else return;
  event.preventDefault();
});
