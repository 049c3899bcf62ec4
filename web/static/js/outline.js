// The outline, and the line that tells which function and `#if` the reader is in.

import { byId, element, onKey } from "./common.js";
import { code, currentLine, withoutArguments } from "./lines.js";

const outline = document.querySelector(".outline");
const entries = [...(outline?.querySelectorAll("a") ?? [])];
const scopes = entries
  .map((entry) => ({ entry, first: Number(entry.dataset.line), last: Number(entry.dataset.end) }))
  .filter(({ entry }) => entry.dataset.kind !== "namespace");
const conditions = [...(code?.querySelectorAll("[data-condition]") ?? [])].map((row) => ({
  text: `#if ${row.dataset.condition}`,
  first: Number(row.id),
  last: Number(row.dataset.until),
}));

const conditionAt = (line) => conditions.findLast(({ first, last }) => first <= line && line <= last);

let shownScope;

function showScope(scope) {
  if (scope === shownScope) return;
  shownScope?.entry.removeAttribute("aria-current");
  shownScope = scope;
  const link = byId("current-scope").querySelector("a");
  link.replaceChildren();
  if (!scope) return link.removeAttribute("href");
  const { entry } = scope;
  link.append(element("b", entry.dataset.name), entry.title);
  link.href = entry.getAttribute("href");
  entry.ariaCurrent = "true";
  const list = entry.parentElement;
  const offset = entry.getBoundingClientRect().top - list.getBoundingClientRect().top;
  if (!list.matches(":hover") && (offset < 0 || offset > list.clientHeight - entry.offsetHeight)) {
    list.scrollTop += offset - list.clientHeight / 3;
  }
}

function followScrolling() {
  const { line, isChosen } = currentLine();
  const isStuck = code.getBoundingClientRect().top < byId("current-scope").getBoundingClientRect().top - 20;
  // At the top of the view, a function's own first line tells what it is.
  const around = scopes.filter(({ first, last }) => first <= line - !isChosen && line <= last);
  // Of several that start on one line, as a struct and its only member may, the first holds the others.
  const scope = around.find(({ first }) => first === around.at(-1).first);
  const condition = conditionAt(line);
  const label = byId("current-scope").querySelector(".condition");
  showScope(scope);
  label.hidden = !condition;
  label.textContent = label.title = condition?.text ?? "";
  byId("current-scope").firstElementChild.hidden = !(isStuck && (scope || condition));
}

if (code) {
  addEventListener("scroll", followScrolling, { passive: true });
  addEventListener("chosen", followScrolling);
  followScrolling();
  code.addEventListener("mouseover", ({ target }) => {
    if (target.matches(".if > a.l")) target.title = conditionAt(Number(target.name))?.text ?? "";
  });
}

if (outline) {
  const filter = byId("outline-filter");
  const toggle = () => document.body.classList.toggle("outline-toggled");
  const visible = () => entries.filter((entry) => !entry.hidden);

  /** The name as it was typed, else in another case, else the first that holds it. Definitions go first. */
  function closest() {
    const namedAs = (spell) =>
      visible().filter((entry) => {
        const names = [entry.dataset.name, withoutArguments(entry.dataset.name)].map(spell);
        const typed = spell(filter.value.trim());
        return names.some((name) => name === typed || [`::${typed}`, `.${typed}`].some((end) => name.endsWith(end)));
      });
    const named = [namedAs((name) => name), namedAs((name) => name.toLowerCase())].find((found) => found.length);
    return named ? (named.find((entry) => entry.classList.contains("definition")) ?? named[0]) : visible()[0];
  }

  byId("outline-switch").addEventListener("click", toggle);
  onKey("o", () => {
    if (!outline.offsetWidth) toggle();
    filter.focus({ preventScroll: true });
    filter.select();
  });
  filter.addEventListener("input", () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const entry of entries) {
      // Qualifiers count only when one is typed: a namespace would otherwise match all that it holds.
      const name = (/[:.]/.test(filter.value) ? entry.dataset.name : entry.textContent).toLowerCase();
      const spellings = `${name} ${withoutArguments(name)}`;
      entry.hidden = !words.every((word) => spellings.includes(word) || entry.dataset.kind === word);
    }
  });
  outline.addEventListener("keydown", (event) => {
    const items = [filter, ...visible()];
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (direction) items[items.indexOf(event.target) + direction]?.focus();
    else if (event.key === "Enter" && event.target === filter) closest()?.click();
    else return;
    event.preventDefault();
  });
}
