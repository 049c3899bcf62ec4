// A history's ticks travel in the address, so that From and To can lie on different pages.

import { byId, withArguments } from "./common.js";

const form = byId("compare-revisions");

function ticked() {
  const values = new FormData(form);
  return { from: values.get("r1"), to: values.get("r2") };
}

function carry() {
  for (const link of document.querySelectorAll(".pager a")) link.href = withArguments(link.href, ticked());
}

form.addEventListener("change", () => {
  history.replaceState(null, "", withArguments(location.href, ticked()));
  carry();
});
addEventListener("pageshow", carry);
carry();
