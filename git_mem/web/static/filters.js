// The search box, and the controls that narrow the feed.

import { byId, h, show } from "./dom.js";
import { current, go } from "./state.js";

const TYPING_PAUSE = 200;
const REMOVABLE = { file: "File", concept: "Concept", since: "From", until: "To", line: "Branch" };
const form = byId("filters");
const fields = [...form.elements].filter((field) => field.name);
let typing = null;

export function watchFilters() {
  form.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(submit, TYPING_PAUSE);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("toggle-filters").addEventListener("click", ({ target }) => {
    byId("more-filters").hidden = !byId("more-filters").hidden;
    target.setAttribute("aria-expanded", !byId("more-filters").hidden);
  });
}

function submit() {
  typing = null;
  const value = (field) => (field.type === "checkbox" ? field.checked : field.value);
  const values = Object.fromEntries(fields.map((field) => [field.name, value(field)]));
  // Refining a search makes one entry in the history, not one for each letter.
  go({ ...values, shown: "" }, { replace: Boolean(current().q && values.q) });
}

/** Make the fields agree with the state, as after Back, unless the user is ahead of it. */
export function fillFilters(state) {
  if (typing) return;
  for (const field of fields) {
    const value = state[field.name] ?? "";
    if (field.type === "checkbox") field.checked = Boolean(value);
    else if (field.value !== value) field.value = value;
  }
}

/** `totals` has the number of memories of each type. */
export function showFilters(state, totals) {
  const chosen = chosenTypes(state);
  const types = [...new Set([...Object.keys(totals), ...chosen])];
  // The totals are not those of a search's matches, so they would mislead beside them.
  const total = (type) => !state.q && (totals[type] ?? 0).toLocaleString();
  const chips = types.map((type) => typeChip(type, total(type), chosen.includes(type)));
  show(byId("types"), chips);
  const active = Object.keys(REMOVABLE).filter((name) => state[name]);
  show(
    byId("narrowing"),
    active.map((name) => removableChip(name, state[name === "line" ? "branch" : name])),
  );
}

export const chosenTypes = (state) => state.type?.split(",") ?? [];

function typeChip(type, total, pressed) {
  function onclick() {
    const others = chosenTypes(current()).filter((other) => other !== type);
    go({ type: (pressed ? others : [...others, type]).join(","), shown: "" });
  }
  return h(
    "button",
    { class: "chip", "data-type": type, "data-key": type, "aria-pressed": `${pressed}`, onclick },
    type,
    total && h("span", { class: "total" }, total),
  );
}

function removableChip(name, value) {
  return h(
    "button",
    { class: "chip", title: "Remove this filter", onclick: () => go({ [name]: "" }) },
    h("span", { class: "total" }, REMOVABLE[name]),
    value,
    h("span", { class: "total", "aria-hidden": "true" }, "×"),
  );
}
