// Says so when the file on the page is no longer the one that the server has.

import { byId, revision, root, withArguments } from "./common.js";
import { code } from "./lines.js";

/** Names the version on the page, for every request about a place in it. */
export const seen = code?.dataset.seen;

const notice = byId("outdated");

async function check() {
  const address = withArguments(`${root}/api/file`, { path: code.dataset.path, rev: revision });
  const response = await fetch(address).catch(() => null);
  const isGone = response?.status === 404;
  if (!isGone && !response?.ok) return;
  notice.hidden = !isGone && (await response.json()).sha256.startsWith(seen);
  notice.firstElementChild.textContent = `This file ${isGone ? "is gone" : "has changed"}, so its names lead nowhere.`;
}

if (seen) {
  addEventListener("outdated", check);
  // Whoever edits a file has been in another window, or on another page.
  addEventListener("focus", check);
  addEventListener("pageshow", ({ persisted }) => persisted && check());
  notice.querySelector("a").addEventListener("click", (event) => {
    event.preventDefault();
    history.replaceState(null, "", event.target.href + location.hash); // The panel's place is out of date too.
    location.reload();
  });
}
