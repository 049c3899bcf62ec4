// A dialog in which typing narrows a list of links that the server makes, and the arrows choose one.

import { element, fetchPart, isPlainClick, onKey, turns } from "./common.js";

/** `addressOf` gives the list for what is typed. The link `opener` and the `key` open the dialog. */
export function chooser(dialog, opener, key, addressOf) {
  const box = dialog.querySelector("input");
  const list = dialog.querySelector(".found");
  const beginRequest = turns();
  const chosen = () => list.querySelector("[aria-current]");
  let pending = Promise.resolve();

  function open() {
    dialog.showModal();
    box.select();
    pending = refresh();
  }

  async function refresh() {
    const isLatest = beginRequest();
    try {
      const html = await fetchPart(addressOf(box.value));
      if (!isLatest()) return;
      list.innerHTML = html;
    } catch (error) {
      list.replaceChildren(element("p", error.message));
    }
    choose((!box.value && list.querySelector("[data-here]")) || list.querySelector("a"));
  }

  function choose(link) {
    if (!link?.matches("a")) return;
    chosen()?.removeAttribute("aria-current");
    link.ariaCurrent = "true";
    link.scrollIntoView({ block: "nearest" });
  }

  onKey(key, open);
  opener.addEventListener("click", (event) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    open();
  });
  list.addEventListener("click", () => dialog.close());
  box.addEventListener("input", () => (pending = refresh()));
  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    // A quick typist presses these before the last letters are answered.
    if (event.key === "ArrowDown") pending.then(() => choose(chosen()?.nextElementSibling));
    else if (event.key === "ArrowUp") pending.then(() => choose(chosen()?.previousElementSibling));
    else if (event.key === "Enter") pending.then(() => chosen()?.click());
    else return;
    event.preventDefault();
  });
}
