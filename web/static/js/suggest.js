// Completions under the search box.

import { byId, element, fetchData, root, turns } from "./common.js";

const PAUSE_MS = 70;

const box = byId("query-box");
const menu = byId("query-suggestions");
const beginRequest = turns();
let suggestions = [];
let chosen = -1;
let timer;

box.role = "combobox";
box.ariaAutoComplete = "list";
box.ariaExpanded = "false";
box.setAttribute("aria-controls", menu.id);

function show(found) {
  suggestions = found;
  menu.replaceChildren(
    ...found.map(({ text, kind }, position) => {
      const row = element("div", "", { role: "option", id: `suggestion-${position}` });
      row.append(element("code", text), element("small", kind));
      // A click would come too late: the box has lost the focus by then, which closes the menu.
      row.addEventListener("mousedown", (event) => {
        event.preventDefault();
        accept(position, true);
      });
      return row;
    }),
  );
  menu.hidden = !found.length;
  box.ariaExpanded = String(found.length > 0);
  choose(-1);
}

function close() {
  clearTimeout(timer);
  beginRequest();
  show([]);
}

function choose(position) {
  chosen = position;
  [...menu.children].forEach((row, at) => (row.ariaSelected = String(at === position)));
  box.setAttribute("aria-activedescendant", menu.children[position]?.id ?? "");
}

function accept(position, thenSearch) {
  const { query, text, cursor, needs_more: needsMore } = suggestions[position];
  box.value = query;
  const end = [...query].slice(0, cursor).join("").length;
  box.setSelectionRange(end, end);
  close();
  if (text.endsWith(":")) refresh();
  else if (needsMore) box.setRangeText(" ", end, end, "end");
  else if (thenSearch) box.form.requestSubmit();
}

async function refresh() {
  if (!box.value.trim() || box.form.elements.literal.checked) return close();
  const isLatest = beginRequest();
  const fields = new URLSearchParams(new FormData(box.form));
  fields.set("cursor", [...box.value.slice(0, box.selectionEnd)].length); // The server counts code points.
  const answer = await fetchData(`${root}/suggestions?${fields}`).catch(() => null);
  if (isLatest()) show((answer?.suggestions ?? []).filter(({ query }) => query !== box.value));
}

box.addEventListener("input", () => {
  choose(-1);
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MS);
});
box.addEventListener("blur", close);
box.form.addEventListener("submit", close);

box.addEventListener("keydown", (event) => {
  if (menu.hidden || event.isComposing) return;
  const places = suggestions.length + 1;
  if (event.key === "ArrowDown") choose(((chosen + 2) % places) - 1);
  else if (event.key === "ArrowUp") choose(((chosen + places) % places) - 1);
  else if (event.key === "Enter" && chosen >= 0) accept(chosen, true);
  else if (event.key === "Tab" && chosen >= 0) accept(chosen, false);
  else if (event.key === "Escape") close();
  else return;
  event.preventDefault();
});

// A one-line field would glue pasted lines together, or keep their indentation.
box.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text").trim();
  if (!text.includes("\n")) return;
  event.preventDefault();
  box.setRangeText(text.replace(/\s*\n\s*/g, " "), box.selectionStart, box.selectionEnd, "end");
});
