// Shortcuts. All that they do can also be done with Tab and Enter.

import { actOn, archive, togglePin } from "./actions.js";
import { byId, firstInSight, stops } from "./dom.js";
import { edit } from "./editor.js";
import { commitTyping, showFields } from "./fields.js";
import { focusList, heldStop, stopOf, tabInDetail } from "./focus.js";
import { showTabs, viewChange } from "./header.js";
import { redraw } from "./redraw.js";
import { answerFor } from "./review.js";
import { current, go } from "./state.js";
import { undoLast } from "./toast.js";

const search = byId("filters").elements.q;
const ARROWS = { ArrowDown: () => step(1), ArrowUp: () => step(-1) };
const SHORTCUTS = {
  "/": focusSearch,
  j: ARROWS.ArrowDown,
  k: ARROWS.ArrowUp,
  p: onMemory(togglePin),
  e: onMemory(edit),
  Delete: onMemory(archive),
  u: undoLast,
  m: () => go(viewChange("")),
  l: () => go(viewChange("lessons")),
  b: () => go(viewChange("branches")),
  r: () => go(viewChange("recalled")),
  v: () => go(viewChange("review")),
  Escape: () => go({ open: "" }),
};
// After ↓ in the search box, the steps to take once the results of its text are drawn.
let queued = null;

export function watchKeys() {
  addEventListener("keydown", (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action(event);
  });
  for (const name of ["input", "blur"]) search.addEventListener(name, () => (queued = null));
}

function actionFor(event) {
  const { key, target, ctrlKey, metaKey, altKey, isComposing } = event;
  if (ctrlKey || metaKey || altKey || isComposing || byId("editor").open) return null;
  if (target === search) return inSearchBox(key);
  if (key === "Tab") return tabInDetail(event);
  if (key === "Escape" && target.closest("#more-filters")) return closeFields;
  // Only where text is typed do letters belong to the field. A menu or a box keeps the shortcuts.
  if (target.matches("input:not([type=checkbox])")) return key === "Enter" && commitTyping;
  return answerFor(key, target) || (target.matches(".stop") && ARROWS[key]) || SHORTCUTS[key];
}

function inSearchBox(key) {
  if (!queued) return { ArrowDown: goToResults, Enter: commitTyping, Escape: focusList }[key];
  const later = { ...ARROWS, Enter: openFocused }[key];
  return later ? () => queued.push(later) : key === "Escape" && focusList;
}

async function goToResults() {
  commitTyping();
  const steps = [() => stops()[0]?.focus()];
  queued = steps;
  await redraw();
  if (queued !== steps) return;
  queued = null;
  for (const take of steps) take();
}

function openFocused() {
  if (document.activeElement.matches(".stop")) document.activeElement.click();
}

function closeFields() {
  byId("toggle-filters").focus();
  showFields(false);
}

function focusSearch() {
  go(viewChange(current().view === "archived" ? "archived" : ""));
  // The next key may come before the page is drawn again, and a hidden box cannot take it.
  showTabs(current());
  byId("detail").hidden = true;
  search.select();
  search.focus();
}

/** A shortcut for the card that has the focus, or else for the open memory. */
function onMemory(act) {
  return ({ repeat }) => {
    const id = heldStop().dataset.memory ?? current().open;
    if (id && !repeat) actOn(id, act);
  };
}

/** Move through the list. An open detail follows. */
function step(direction) {
  const all = stops();
  const { open } = current();
  let here = all.indexOf(heldStop());
  if (here < 0) here = all.indexOf(stopOf(open));
  const next = here < 0 ? firstInSight() : all[here + direction];
  next?.focus();
  if (open && next?.dataset.memory) next.click();
}
