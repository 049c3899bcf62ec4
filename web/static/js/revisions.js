// The dialog that switches to another revision. The server finds the same file, line and symbol there.

import { chooser } from "./chooser.js";
import { byId, root, withArguments } from "./common.js";

const link = byId("revision-link");

function addressOf(q) {
  // The panel may have changed since the page was made, and a file's page adds the line that is being read.
  const page = location.pathname.slice(root.length) + location.search;
  const detail = location.pathname === link.pathname ? { q } : { q, page };
  dispatchEvent(new CustomEvent("switching", { detail }));
  return withArguments(link.href, detail);
}

if (link) chooser(byId("revision-picker"), link, "v", addressOf);
