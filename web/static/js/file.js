// The file page.

import { byId, fetchData, isPlainClick, onKey, remember, toast, withArguments } from "./common.js";
import { chosen, fragmentOf } from "./lines.js";
import "./names.js";
import { seen } from "./outdated.js";
import "./outline.js";

// Switching between code and annotations keeps the chosen lines.
for (const link of document.querySelectorAll("#code-link, #annotate-link")) {
  link.addEventListener("click", () => (link.hash = location.hash));
}

const forge = byId("forge-link");
if (forge) {
  const follow = () => {
    forge.hash = chosen ? forge.dataset.lines.replace("{first}", chosen[0]).replace("{last}", chosen[1]) : "";
  };
  follow();
  addEventListener("chosen", follow);
}

const permalink = byId("permanent-link");
const route = permalink?.href;

// Lines that are not committed move the others, so the server says where the commit has the chosen ones.
const question = () => withArguments(route, { lines: chosen && fragmentOf(chosen).slice(1), seen: seen ?? null });

/** Makes the link itself permanent, for whoever copies it. */
async function pin() {
  const asked = question().href;
  const answer = await fetchData(asked);
  if (question().href === asked) permalink.href = answer.address;
  return answer;
}

if (permalink) {
  const unpin = () => (permalink.href = question());
  unpin();
  addEventListener("chosen", unpin);
  // A click says why there is no such link.
  for (const type of ["pointerenter", "focus"]) permalink.addEventListener(type, () => pin().catch(unpin));
  permalink.addEventListener("click", (event) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    pin().then(({ address }) => location.assign(address), ({ message }) => toast(message));
  });
}

onKey("y", async () => {
  let answer;
  try {
    answer = permalink ? await pin() : { address: location.href };
  } catch (error) {
    return toast(error.message);
  }
  const address = new URL(answer.address, location.href);
  const what = permalink ? "permanent link" : "link";
  // Only secure origins may write to the clipboard.
  const isCopied = await navigator.clipboard?.writeText(address).then(() => true, () => false);
  // This page's lines are not those of the commit, so it must not go under the commit's address.
  if (answer.is_edited) return location.assign(address);
  remember({}, withArguments(address, { panel: new URLSearchParams(location.search).get("panel") }));
  toast(isCopied ? `Copied the ${what}` : `The ${what} is in the address bar`);
});
