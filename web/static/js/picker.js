// The project picker. Several projects can be ticked, so a choice takes effect when the list closes.

import { byId, searchAgain } from "./common.js";

const picker = byId("project-picker");

if (picker) {
  const summary = picker.querySelector("summary");
  const filter = picker.querySelector("[type=search]");
  const boxes = [...picker.querySelectorAll("[name=project]")];
  // A group is only a way to tick its projects, so the address names those.
  const groups = [...picker.querySelectorAll("[data-members]")];
  const membersOf = (group) => {
    const names = new Set(group.dataset.members.split("/"));
    return boxes.filter((box) => names.has(box.value));
  };
  const picked = () => boxes.filter((box) => box.checked).map((box) => box.value);
  const inAddress = String(boxes.filter((box) => box.defaultChecked).map((box) => box.value));

  const showChoice = () => {
    const names = picked();
    let whole;
    for (const group of groups) {
      const members = membersOf(group);
      group.checked = members.every((box) => box.checked);
      group.indeterminate = !group.checked && members.some((box) => box.checked);
      if (group.checked && members.length === names.length) whole ??= group.value;
    }
    summary.textContent = names.length > 1 ? (whole ?? `${names.length} projects`) : (names[0] ?? "All projects");
  };
  const close = () => {
    picker.open = false;
    byId("query-box").focus();
  };

  showChoice();
  picker.addEventListener("change", ({ target }) => {
    if (groups.includes(target)) for (const box of membersOf(target)) box.checked = target.checked;
    showChoice();
  });
  boxes[0].form.addEventListener("reset", () => setTimeout(showChoice)); // It comes before the ticks change.
  picker.addEventListener("toggle", () => {
    if (picker.open) filter.focus();
    else if (String(picked()) !== inAddress) searchAgain();
  });
  filter.addEventListener("input", () => {
    const wanted = filter.value.trim().toLowerCase();
    for (const box of [...groups, ...boxes]) box.parentElement.hidden = !box.value.toLowerCase().includes(wanted);
  });
  picker.querySelector("button").addEventListener("click", () => {
    for (const box of boxes) box.checked = false;
    showChoice();
    close();
  });
  picker.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target === filter && filter.value) {
      const first = [...groups, ...boxes].find((box) => !box.parentElement.hidden);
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
