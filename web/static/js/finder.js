// The dialog that goes to a file by some letters of its path, or to a pasted place.

import { chooser } from "./chooser.js";
import { byId, withArguments } from "./common.js";

const link = byId("find-link");

chooser(byId("file-finder"), link, "t", (q) => withArguments(link.href, { q }));
