// A chip for each type, which chooses it, and one for each active filter, which removes it.

import { byId, h, show } from "./dom.js";
import { NO_FILTERS, current, narrow } from "./state.js";
import * as words from "./words.js";

function chosenOption(name, value) {
  const options = [...byId("filters").elements[name].options];
  return options.find((option) => option.value === value)?.text ?? value;
}

// For each filter, the label and the text of its chip.
const FILTERS = {
  file: (value) => ["File", value],
  concept: (value) => ["Concept", value],
  source: (value) => ["Source", value],
  author: (value) => ["Author", value],
  no_commits: () => ["Without", "commits"],
  since: (value) => ["From", words.date(value)],
  until: (value) => ["To", words.date(value)],
  branches: (value) => ["Branches", chosenOption("branches", value)],
  mode: (value) => ["Search by", chosenOption("mode", value)],
};

export const chosenTypes = (state) => state.type?.split(",") ?? [];

/** `totals` maps each type to its number of memories. */
export function showTypes(state, totals) {
  const chosen = chosenTypes(state);
  const types = [...new Set([...totals.keys(), ...chosen])];
  // The totals are not those of a search's matches, so they would mislead beside them.
  const total = (type) => !state.q && (totals.get(type) ?? 0).toLocaleString();
  show(byId("types"), types.map((type) => typeChip(type, total(type), chosen.includes(type))));
}

export function showActiveFilters(state) {
  const active = chosenTypes(state).map((type) => removable("Type", type, () => toggleType(type)));
  if (state.line) {
    const remove = () => narrow({ line: "", branch: "" });
    active.push(removable("Branch", state.branch ?? state.line, remove));
  }
  for (const [name, describe] of Object.entries(FILTERS)) {
    if (state[name]) active.push(removable(...describe(state[name]), () => narrow({ [name]: "" })));
  }
  const onclick = () => narrow({ ...NO_FILTERS, q: current().q });
  const clear = h("button", { class: "inline", "data-key": "clear", onclick }, "Clear filters");
  show(byId("narrowing"), active, active.length > 1 && clear);
}

function toggleType(type) {
  const chosen = chosenTypes(current());
  const next = chosen.includes(type) ? chosen.filter((other) => other !== type) : [...chosen, type];
  narrow({ type: next.join(",") });
}

function typeChip(type, total, pressed) {
  const names = { class: "chip", "data-type": type, "data-key": `type ${type}` };
  return h(
    "button",
    { ...names, "aria-pressed": `${pressed}`, onclick: () => toggleType(type) },
    type,
    total && h("span", { class: "total" }, total),
  );
}

function removable(label, text, onclick) {
  return h(
    "button",
    { class: "chip", "data-key": `${label} ${text}`, title: "Remove this filter", onclick },
    h("span", { class: "total" }, label),
    ` ${text}`,
    h("span", { class: "total", "aria-hidden": "true" }, "×"),
  );
}
