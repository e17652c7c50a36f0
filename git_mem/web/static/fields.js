// The search box, and the fields that narrow the feed.

import { byId } from "./dom.js";
import { endTyping, narrow } from "./state.js";

const TYPING_PAUSE = 200;
const form = byId("filters");
const fields = [...form.elements].filter((field) => field.name);
let typed = null; // a field that is ahead of the state
let pause = null;

export function watchFields() {
  form.addEventListener("input", ({ target }) => {
    if (target.type === "checkbox") return narrow({ [target.name]: target.checked });
    if (target.matches("select")) return narrow({ [target.name]: target.value });
    typed = target;
    clearTimeout(pause);
    pause = setTimeout(applyTyping, TYPING_PAUSE);
  });
  // Leaving for another window is only a pause. A click may clear the box, or pick a date.
  form.addEventListener("focusout", () => document.hasFocus() && commitTyping());
  form.addEventListener("pointerdown", commitTyping);
  byId("toggle-filters").addEventListener("click", () => showFields(byId("more-filters").hidden));
}

export function showFields(isShown) {
  byId("more-filters").hidden = !isShown;
  byId("toggle-filters").ariaExpanded = `${isShown}`;
}

function applyTyping() {
  const field = typed;
  typed = null;
  // A date that is half typed, or half erased, is no filter.
  if (field) narrow({ [field.name]: field.validity.valid ? field.value : "" }, { typedIn: field });
}

/** Act now on what has been typed. Whatever is typed next is another change. */
export function commitTyping() {
  applyTyping();
  endTyping();
}

/** Make the fields agree with the state, as after Back. */
export function fillFields(state) {
  typed = null;
  for (const field of fields) {
    const value = state[field.name] ?? "";
    if (field.type === "checkbox") field.checked = Boolean(value);
    else if (field.value !== value || field.validity.badInput) field.value = value;
  }
}
