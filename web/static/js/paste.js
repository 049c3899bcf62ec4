// A log that is pasted into the search box keeps its lines. The server tells it from pasted code.

import { byId, element, root } from "./common.js";

const LONGEST_QUERY = 2000;

const box = byId("query-box");
let pasted = "";

const squeezed = (text) => text.replace(/\s+/g, "");

box.addEventListener("paste", (event) => (pasted = event.clipboardData.getData("text")));

box.form.addEventListener("submit", (event) => {
  const isAsPasted = pasted.trim().includes("\n") && squeezed(pasted) === squeezed(box.value);
  if (box.form.elements.literal.checked || !(isAsPasted || box.value.length > LONGEST_QUERY)) return;
  event.preventDefault();
  const form = element("form", "", { method: "post", action: `${root}/trace`, hidden: true });
  for (const [name, value] of [...new FormData(box.form), ["text", isAsPasted ? pasted : box.value]]) {
    form.append(element("input", "", { type: "hidden", name, value }));
  }
  document.body.append(form);
  form.submit();
});
