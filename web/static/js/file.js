// The file page.

import { byId, onKey, toast, withArguments } from "./common.js";
import "./lines.js";
import "./names.js";
import "./outline.js";

// Switching between code and annotations keeps the chosen lines.
for (const link of document.querySelectorAll("#code-link, #annotate-link, #permanent-link")) {
  link.addEventListener("click", () => (link.hash = location.hash));
}

onKey("y", async () => {
  const link = byId("permanent-link");
  let warning = "";
  if (link) {
    const answer = await fetch(withArguments(link.href, { part: true })).catch(() => null);
    if (!answer?.ok) return toast("This file has no permanent link: it is not in the last commit.");
    const { revision, is_edited: isEdited } = await answer.json();
    if (isEdited) warning = ". It leaves out the changes that are not committed, so lines may differ.";
    history.replaceState(null, "", withArguments(location.href, { r: revision }));
  }
  const what = link ? "permanent link" : "link";
  try {
    await navigator.clipboard.writeText(location.href);
    toast(`Copied the ${what}${warning}`);
  } catch {
    toast(`The ${what} is in the address bar${warning}`); // Only secure origins may write to the clipboard.
  }
});
