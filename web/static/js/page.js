// What every page does: keys, the theme, and the parts that load after the page.

import { ask, byId, fetchPart, onKey, root, searchAgain, step } from "./common.js";
import "./finder.js";
import "./picker.js";
import "./suggest.js";

const ONE_YEAR = 365 * 24 * 3600;
const PROGRESS_INTERVAL_MS = 700;

onKey("/", () => {
  const box = byId("query-box");
  const selected = getSelection().toString().trim();
  if (selected && !selected.includes("\n")) box.value = selected;
  box.focus({ preventScroll: true });
  box.select();
});
onKey("?", () => byId("key-help").showModal());
onKey("h", () => byId("history-link")?.click());
onKey("a", () => byId(byId("annotate-link")?.ariaCurrent ? "code-link" : "annotate-link")?.click());

const steps = () => [...document.querySelectorAll("main [data-step], main .hit > a")];
onKey("j", () => step(steps(), 1));
onKey("k", () => step(steps(), -1));

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", ({ target, clientX, clientY }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const isOutside = clientX < left || clientX > right || clientY < top || clientY > bottom;
    if (target === dialog && isOutside) dialog.close();
  });
}

byId("theme-switch").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (document.documentElement.dataset.theme || system) === "dark" ? "light" : "dark";
  // Choosing what the system has means following the system again.
  const theme = wanted === system ? "" : wanted;
  document.documentElement.dataset.theme = theme;
  document.cookie = `xref-theme=${theme}; path=${root || "/"}; max-age=${ONE_YEAR}; samesite=lax`;
});

for (const control of document.querySelectorAll(".switch")) control.addEventListener("change", searchAgain);

for (const holder of document.querySelectorAll("[data-load]")) {
  fetchPart(holder.dataset.load).then(
    (html) => (holder.innerHTML = html),
    (error) => (holder.textContent = error.message),
  );
}

async function followFirstIndex(page) {
  const status = await ask("status", {});
  if (status?.ready) return location.reload();
  if (status?.lag?.failure && !page.querySelector(".error")) return location.reload();
  if (status?.progress) {
    const { done, total } = status.progress;
    Object.assign(page.querySelector("progress"), { max: total, value: done });
    page.querySelector("p").textContent = `${done.toLocaleString("en")} of ${total.toLocaleString("en")} files`;
  }
  setTimeout(followFirstIndex, PROGRESS_INTERVAL_MS, page);
}

if (byId("first-index")) setTimeout(followFirstIndex, PROGRESS_INTERVAL_MS, byId("first-index"));
