// Correcting a memory, in a dialog that live updates leave alone.

import { withWarning } from "./actions.js";
import * as api from "./api.js";
import { idOf } from "./cards.js";
import { byId, h } from "./dom.js";
import { recoverFocus } from "./focus.js";
import { SUMMARY_FIELDS, TYPES } from "./model.js";
import { announce } from "./toast.js";
import * as words from "./words.js";

const OBSERVATION = ["title", "type", "subtitle", "narrative", "facts", "concepts"];
const SUMMARY = ["title", ...SUMMARY_FIELDS, "concepts"];
const FILES = ["files_modified", "files_read"];
const dialog = byId("editor");
// The forms that were closed with Esc, by memory, so that what was typed is not lost.
const drafts = new Map();

export function watchEditor() {
  dialog.addEventListener("close", recoverFocus);
}

export function edit(memory) {
  const draft = drafts.get(memory.ref);
  if (!draft || !Object.keys(draft.changes()).length) drafts.set(memory.ref, newDraft(memory));
  dialog.replaceChildren(drafts.get(memory.ref).form);
  dialog.showModal();
}

function newDraft(memory) {
  const names = [...(memory.type === "summary" ? SUMMARY : OBSERVATION), ...FILES];
  const fields = names.map((name) => field(memory, name));
  const initial = fields.map(({ value }) => value);

  /** Only these are sent, so that someone else's edit of another field stands. */
  function changes() {
    const changed = fields.filter(({ value }, index) => value !== initial[index]);
    const read = ({ name, value }) => [name, Array.isArray(memory[name]) ? rows(value) : value];
    return Object.fromEntries(changed.map(read));
  }

  // The server saves a field only while it still says what the user has seen here.
  const seen = { ...memory };

  function onsubmit(event) {
    event.preventDefault();
    save(seen, changes(), form);
  }

  const form = h(
    "form",
    { onsubmit, onkeydown: saveOnControlEnter },
    h("h2", { id: "editor-title" }, `Edit ${memory.ref}`),
    fields.map((each) => labelled(each, Array.isArray(memory[each.name]))),
    h(
      "footer",
      {},
      h("output", { name: "refusal", role: "alert" }),
      h("button", { type: "button", onclick: () => close(memory) }, "Cancel"),
      h("button", { name: "save", class: "primary" }, "Save"),
    ),
  );
  return { form, changes };
}

function field(memory, name) {
  const value = memory[name];
  if (name === "type") {
    const option = (type) => h("option", { selected: type === value && "" }, type);
    return h("select", { name }, [...new Set([...TYPES, value])].map(option));
  }
  if (name === "title") return h("input", { name, value, required: "", autocomplete: "off" });
  const text = Array.isArray(value) ? value.join("\n") : value;
  return h("textarea", { name, rows: name === "narrative" ? 7 : 2 }, text);
}

function labelled(control, isList) {
  const hint = isList && h("span", { class: "hint" }, "one on each line");
  return h("label", { "data-field": control.name }, words.field(control.name), hint, control);
}

const rows = (text) => text.split("\n").map((row) => row.trim()).filter(Boolean);

function saveOnControlEnter({ key, ctrlKey, metaKey, repeat, currentTarget: form }) {
  if (key === "Enter" && !repeat && (ctrlKey || metaKey)) form.requestSubmit();
}

async function save(memory, changes, form) {
  const { save: button, refusal } = form.elements;
  if (button.ariaBusy) return;
  if (!Object.keys(changes).length) return close(memory);
  button.ariaBusy = "true";
  try {
    const was = Object.fromEntries(Object.keys(changes).map((name) => [name, memory[name]]));
    const saved = await api.post(`observations/${idOf(memory)}/edit`, { ...changes, was });
    close(memory);
    announce(withWarning(`Saved ${memory.ref}.`, saved));
  } catch (error) {
    if (error.isConflict) await showTheirs(memory, Object.keys(changes), form).catch(() => {});
    refusal.value = `Not saved: ${error.message}`;
    if (!dialog.open) announce(error.message);
  } finally {
    button.ariaBusy = null;
  }
}

/** Put the newer text under each field in conflict. Once it is seen, saving may replace it. */
async function showTheirs(seen, names, form) {
  const path = `observations/${idOf(seen)}`;
  api.forgetAnswers(path);
  const now = await api.get(path);
  const text = (value) => [value].flat().join("\n");
  for (const name of names.filter((each) => text(now[each]) !== text(seen[each]))) {
    seen[name] = now[name];
    const theirs = h("p", { class: "theirs prose" }, h("b", {}, "It now says: "), text(now[name]));
    const label = form.elements[name].closest("label");
    if (label.nextElementSibling.matches(".theirs")) label.nextElementSibling.remove();
    label.after(theirs);
    theirs.scrollIntoView({ block: "nearest" });
  }
  form.elements.save.textContent = "Replace it with mine";
}

function close(memory) {
  if (dialog.contains(drafts.get(memory.ref)?.form)) dialog.close();
  drafts.delete(memory.ref);
}
