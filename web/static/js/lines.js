// The chosen lines: `#12`, `#12-20` and `#name`.

import { byId, onKey, remember, revision, withArguments } from "./common.js";

export const code = byId("src");
export const firstLine = Number(code?.dataset.firstLine);
export const lastLine = Number(code?.dataset.lastLine);
const totalLines = Number(code?.dataset.totalLines);

/** The line from which a range is extended. */
let anchor = null;
/** The first and the last of the chosen lines. The event `chosen` tells of a change. */
export let chosen = null;

/** The first line below the bars that stick to the top. */
export function topLine() {
  const edge = Math.max(byId("current-scope").getBoundingClientRect().top, 0) + 26;
  const { top, height } = code.firstElementChild.getBoundingClientRect();
  const line = firstLine + Math.floor(((edge - top) / height) * (lastLine - firstLine + 1));
  return Math.min(Math.max(line, firstLine), lastLine);
}

/** The line that the reader is at: the chosen one while it is in view, and else the top one. */
export function currentLine() {
  const { top, bottom } = byId(anchor)?.getBoundingClientRect() ?? {};
  const isInView = chosen && bottom > byId("current-scope").getBoundingClientRect().top && top < innerHeight;
  return isInView ? { line: anchor, isChosen: true } : { line: topLine(), isChosen: false };
}

export const fragmentOf = ([first, last]) => (first === last ? `#${first}` : `#${first}-${last}`);

/** Before a jump from a line, so that Back returns to it, marked. A chosen range is worth more, and stays. */
export function leaveFrom(line) {
  if (!chosen || chosen[0] === chosen[1]) choose(line, line);
  rememberView();
}

// The browser restores how far the page was scrolled, but not the code within it.
const rememberView = () => remember({ sideways: code.scrollLeft });

function restoreView(sideways) {
  // Lines that are not laid out yet have no width.
  if (sideways) code.firstElementChild.style.minWidth = `${sideways + code.clientWidth}px`;
  code.scrollLeft = sideways;
}

function mark(first, last) {
  chosen = first ? [first, last] : null;
  for (const row of code.querySelectorAll(".chosen")) row.classList.remove("chosen");
  for (let line = Math.max(first, firstLine); line <= Math.min(last, lastLine); line++) {
    byId(line).classList.add("chosen");
  }
  // A range that is too long for one page goes on where the links to the next and the previous lead.
  for (const link of document.querySelectorAll(".pager [rel]")) {
    const goesOn = chosen && (link.rel === "next" ? last > lastLine : first < firstLine);
    link.hash = goesOn ? fragmentOf(chosen) : "";
  }
  dispatchEvent(new Event("chosen"));
}

function choose(from, to) {
  const [first, last] = [Math.min(from, to), Math.max(from, to)];
  anchor = from;
  mark(first, last);
  remember({}, fragmentOf(chosen));
}

function fragment() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return "";
  }
}

/** `Op::run` for `Op<T, 1>::run`. */
export function withoutArguments(name) {
  const shorter = name.replace(/<[^<>]*>/g, "");
  return shorter === name ? name : withoutArguments(shorter);
}

function linesOfFragment(text) {
  const range = text.match(/^L?(\d{1,9})(?:-L?(\d{1,9}))?$/);
  if (range) {
    const ends = [Number(range[1]), Number(range[2] ?? range[1])].sort((a, b) => a - b);
    return ends.map((line) => Math.max(1, Math.min(line, totalLines)));
  }
  const entries = [...document.querySelectorAll(".outline a")];
  const namedAs = (spell) =>
    entries.filter((entry) => [entry.textContent, entry.dataset.name].map(spell).includes(spell(text)));
  const exact = namedAs((name) => name.replaceAll(" ", ""));
  const named = exact.length ? exact : namedAs(withoutArguments);
  const entry = named.find((one) => one.classList.contains("definition")) ?? named[0];
  return entry ? [Number(entry.dataset.line), Number(entry.dataset.line)] : null;
}

function followFragment(shouldScroll) {
  const text = fragment();
  const lines = text ? linesOfFragment(text) : null;
  if (!lines) {
    mark(0, 0);
    // The outline of a huge file is not in the page, so the server looks the name up.
    const isPaged = lastLine - firstLine + 1 < totalLines;
    if (isPaged && /^[A-Za-z_][\w:.]*$/.test(withoutArguments(text)) && !byId(text)) {
      location.replace(withArguments("?", { symbol: text, r: revision }));
    }
    return;
  }
  const [first, last] = lines;
  const asked = new URLSearchParams(location.search);
  const isElsewhere = first > lastLine || last < firstLine || (first < firstLine && !asked.has("line"));
  if (isElsewhere || (first >= firstLine && last > lastLine && asked.get("until") !== String(last))) {
    return location.replace(withArguments(location.href, { line: first, until: last > first ? last : null }));
  }
  anchor = Math.max(first, firstLine);
  mark(first, last);
  if (shouldScroll) byId(anchor).scrollIntoView({ block: "start", inline: "start" });
}

function move(direction) {
  const line = anchor === null ? topLine() : Math.min(Math.max(anchor + direction, firstLine), lastLine);
  choose(line, line);
  // With the focus on the line's number, Tab goes on to the names of that line.
  const number = byId(line).querySelector("a.l");
  number.focus({ preventScroll: true });
  number.scrollIntoView({ block: "nearest" });
}

if (code) {
  const wantedLine = new URLSearchParams(location.search).get("line");
  if (!location.hash && wantedLine && Number(wantedLine) !== firstLine) {
    history.replaceState(null, "", `#${wantedLine}`);
  }
  // After Back or a reload, the browser restores where the reader really was.
  followFragment(performance.getEntriesByType("navigation")[0]?.type === "navigate");
  if (history.state?.sideways) restoreView(history.state.sideways);
  // Read at once: the end of a scroll may overwrite it before the change of the fragment is told.
  let sideways;
  addEventListener("popstate", ({ state }) => (sideways = state?.sideways));
  addEventListener("hashchange", ({ newURL }) => {
    const wasHere = sideways !== undefined;
    followFragment(!wasHere && !/#\d+$/.test(newURL));
    if (wasHere) restoreView(sideways);
    rememberView();
  });
  code.addEventListener("scrollend", rememberView);
  document.addEventListener("click", rememberView, { capture: true });

  code.addEventListener("click", (event) => {
    if (!event.target.matches("a.l") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const line = Number(event.target.name);
    choose(event.shiftKey && anchor ? anchor : line, line);
  });
  addEventListener("switching", ({ detail }) => {
    const { line, isChosen } = currentLine();
    if (isChosen || scrollY > 0) detail.line = line;
  });
  onKey("j", () => move(1));
  onKey("k", () => move(-1));
}
