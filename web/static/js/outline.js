// The outline, and the line that tells which function and `#if` the top of the view lies in.

import { byId, element, onKey } from "./common.js";
import { code, topLine, withoutArguments } from "./lines.js";

const outline = document.querySelector(".outline");
const entries = [...(outline?.querySelectorAll("a") ?? [])];
const scopes = entries
  .map((entry) => ({ entry, first: Number(entry.dataset.line), last: Number(entry.dataset.end) }))
  .filter(({ entry, first, last }) => last > first && entry.dataset.kind !== "namespace");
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
  const line = topLine();
  const isStuck = code.getBoundingClientRect().top < byId("current-scope").getBoundingClientRect().top - 20;
  const scope = scopes.findLast(({ first, last }) => first < line && line <= last);
  const condition = conditionAt(line);
  const label = byId("current-scope").querySelector(".condition");
  showScope(scope);
  label.hidden = !condition;
  label.textContent = label.title = condition?.text ?? "";
  byId("current-scope").firstElementChild.hidden = !(isStuck && (scope || condition));
}

if (code) {
  addEventListener("scroll", followScrolling, { passive: true });
  followScrolling();
  code.addEventListener("mouseover", ({ target }) => {
    if (target.matches(".if > a.l")) target.title = conditionAt(Number(target.name))?.text ?? "";
  });
}

if (outline) {
  const filter = byId("outline-filter");
  const toggle = () => document.body.classList.toggle("outline-toggled");
  const visible = () => entries.filter((entry) => !entry.hidden);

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
    else if (event.key === "Enter" && event.target === filter) items[1]?.click();
    else return;
    event.preventDefault();
  });
}
