// What every page does: keys, the theme, and the parts that load after the page.

import { ask, byId, fetchPart, onKey, remember, root, searchAgain, step } from "./common.js";
import "./finder.js";
import "./paste.js";
import "./picker.js";
import "./revisions.js";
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

// Stepping goes on from the item that was opened, or from the file that the address names.
document.addEventListener("click", ({ target }) => {
  const link = target.closest("main a[href]");
  const nearest = steps().includes(link) ? link : link?.closest(".hit, .result")?.querySelector(".hit > a");
  if (nearest) remember({ step: steps().indexOf(nearest) });
});

addEventListener("pageshow", () => {
  const item = steps()[history.state?.step] ?? document.querySelector(".result:target .hit > a");
  item?.focus({ preventScroll: true });
});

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

// Back may bring a page back as it was left, with controls that were changed for the next search.
addEventListener("pageshow", ({ persisted }) => persisted && byId("query-box").form.reset());

for (const holder of document.querySelectorAll("[data-load]")) {
  fetchPart(holder.dataset.load).then(
    (html) => {
      holder.innerHTML = html;
      for (const piece of holder.querySelectorAll("[data-for]")) byId(piece.dataset.for).replaceChildren(piece.content);
    },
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
