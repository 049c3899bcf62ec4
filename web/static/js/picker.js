// The project picker. Several projects can be ticked, so a choice takes effect when the list closes.

import { byId, searchAgain } from "./common.js";

const picker = byId("project-picker");

if (picker) {
  const summary = picker.querySelector("summary");
  const filter = picker.querySelector("[type=search]");
  const boxes = [...picker.querySelectorAll("[type=checkbox]")];
  const picked = () => boxes.filter((box) => box.checked).map((box) => box.value);
  const inAddress = String(boxes.filter((box) => box.defaultChecked).map((box) => box.value));

  const showChoice = () => {
    const names = picked();
    summary.textContent = names.length > 1 ? `${names.length} projects` : (names[0] ?? "All projects");
  };
  const close = () => {
    picker.open = false;
    byId("query-box").focus();
  };

  picker.addEventListener("change", showChoice);
  boxes[0].form.addEventListener("reset", () => setTimeout(showChoice)); // It comes before the ticks change.
  picker.addEventListener("toggle", () => {
    if (picker.open) filter.focus();
    else if (String(picked()) !== inAddress) searchAgain();
  });
  filter.addEventListener("input", () => {
    const wanted = filter.value.trim().toLowerCase();
    for (const box of boxes) box.parentElement.hidden = !box.value.toLowerCase().includes(wanted);
  });
  picker.querySelector("button").addEventListener("click", () => {
    for (const box of boxes) box.checked = false;
    showChoice();
    close();
  });
  picker.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target === filter && filter.value) {
      const first = boxes.find((box) => !box.parentElement.hidden);
      if (first && !first.checked) first.click();
    }
    if (event.key === "Escape" || (event.key === "Enter" && event.target.matches("input"))) {
      event.preventDefault();
      close();
    }
  });
  document.addEventListener("click", ({ target }) => {
    if (!picker.contains(target)) picker.open = false;
  });
}
