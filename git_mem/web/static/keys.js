// Shortcuts. All that they do can also be done with Tab and Enter.

import { togglePin } from "./actions.js";
import { byId } from "./dom.js";
import { current, go } from "./state.js";

const search = byId("filters").elements.q;
const SHORTCUTS = {
  "/": focusSearch,
  j: () => step(1),
  k: () => step(-1),
  p: pinCurrent,
  m: () => go({ view: "" }),
  b: () => go({ view: "branches", open: "" }),
  Escape: () => go({ open: "" }),
};

export function watchKeys() {
  addEventListener("keydown", (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action(event);
  });
}

function actionFor({ key, target, ctrlKey, metaKey, altKey, isComposing }) {
  if (ctrlKey || metaKey || altKey || isComposing) return null;
  if (target === search && key === "ArrowDown") return () => stops()[0]?.focus();
  if (target.matches("input, select")) return key === "Escape" && (() => target.blur());
  return SHORTCUTS[key];
}

function focusSearch() {
  go({ view: "", open: "" });
  // The next key may come before the page is drawn again, and a hidden box cannot take it.
  byId("memories").hidden = false;
  byId("detail").hidden = true;
  search.select();
  search.focus();
}

/** The card that has the focus, or else the open memory. */
function pinCurrent({ repeat }) {
  const focused = document.activeElement.matches(".card .stop") && document.activeElement;
  const id = focused ? focused.dataset.key : current().open;
  if (id && !repeat) togglePin(id);
}

const stops = () => [...document.querySelectorAll("main section:not([hidden]) .stop")];

/** Move through the list. An open detail follows. */
function step(direction) {
  const all = stops();
  const { open } = current();
  const isHere = (stop) => (open ? stop.dataset.key === open : stop === document.activeElement);
  const here = all.findIndex(isHere);
  const next = all[here < 0 ? 0 : here + direction];
  next?.focus();
  if (open) next?.click();
}
