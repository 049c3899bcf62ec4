// Operators, `auto` and the like have no element of their own, which would slow every page down.
// They are found in a line's text when the pointer rests on them, and are lit without touching the page.

import { byId } from "./common.js";
import { code } from "./lines.js";

const SYMBOL = String.raw`<=>|->\*?|<<=?|>>=?|\+\+|--|&&|\|\||[-+*/%^&|!=<>]=?|[~,]`;
const DECLARED = String.raw`operator\s*(?:\(\s*\)|\[\s*\]|""\s*\w+|(?:new|delete)\b(?:\s*\[\s*\])?|${SYMBOL})`;
const TOKEN = String.raw`${DECLARED}|(?<=\d[\da-fA-F.]*)_\w+|(?<![\p{L}\w])[\p{L}_][\p{L}\w]*|${SYMBOL}|[(\[{]`;
const MAY_MEAN_SOMETHING = /^(?:[^\p{L}]|operator\b|(?:auto|decltype|delete|co_await)$)/u;
const NOT_CODE = "a.l, .blame, .cut";
const hasOperators = ["c", "cpp", "cuda", "hip"].includes(code?.dataset.language);
const known = new Map();

function textNodes(row) {
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest(NOT_CODE)) nodes.push(walker.currentNode);
  return nodes;
}

const textOf = (nodes) => nodes.map((node) => node.data).join("");

function rangeIn(nodes, start, end) {
  const range = new Range();
  let passed = 0;
  for (const node of nodes) {
    if (passed <= start) range.setStart(node, Math.min(start - passed, node.length));
    if (passed < end) range.setEnd(node, Math.min(end - passed, node.length));
    passed += node.length;
  }
  return range;
}

function caretAt(x, y) {
  const position = document.caretPositionFromPoint?.(x, y);
  if (position) return [position.offsetNode, position.offset];
  const range = document.caretRangeFromPoint?.(x, y);
  return [range?.startContainer, range?.startOffset];
}

/** The token under the pointer, always as the same object: `{ place, range }`. */
export function tokenAt({ target, clientX: x, clientY: y }) {
  const row = hasOperators && target.closest?.("#src .block > span");
  if (!row || target.closest(`a, .c, .s, ${NOT_CODE}`)) return null;
  const [node, offset] = caretAt(x, y);
  const nodes = textNodes(row);
  if (!nodes.includes(node)) return null;
  const caret = textOf(nodes.slice(0, nodes.indexOf(node))).length + offset;
  const text = textOf(nodes);
  for (const { 0: token, index } of text.matchAll(new RegExp(TOKEN, "gu"))) {
    if (index > caret) break;
    if (index + token.length < caret || !MAY_MEAN_SOMETHING.test(token)) continue;
    // The caret is the nearest gap between characters, which may be far from the pointer.
    const range = rangeIn(nodes, index, index + token.length);
    if (![...range.getClientRects()].some(({ left, right }) => left <= x && x < right)) continue;
    const place = `${row.id}:${[...text.slice(0, index)].length + 1}`;
    if (!known.has(place)) known.set(place, { place, range });
    return known.get(place);
  }
  return null;
}

/** The range of the token that starts at a place. Columns count code points. */
export function rangeAt(line, column) {
  if (!hasOperators || !byId(line)) return null;
  const nodes = textNodes(byId(line));
  const text = textOf(nodes);
  const pattern = new RegExp(TOKEN, "uy");
  const start = (pattern.lastIndex = [...text].slice(0, column - 1).join("").length);
  return pattern.test(text) ? rangeIn(nodes, start, pattern.lastIndex) : null;
}

export function lightRanges(ranges) {
  if (globalThis.Highlight) CSS.highlights.set("lit", new Highlight(...ranges));
}
