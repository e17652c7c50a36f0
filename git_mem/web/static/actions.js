// The buttons that change something, and the note that says what they did.

import * as api from "./api.js";
import { idOf } from "./cards.js";
import { byId, h } from "./dom.js";
import * as words from "./words.js";

const TOAST_MILLISECONDS = 6000;
let fading = null;

export function archiveButton(memory) {
  const path = `observations/${idOf(memory)}`;
  if (memory.archived_at || memory.superseded_by) {
    return button("Restore", `${path}/restore`, () => `Restored ${memory.ref}.`);
  }
  const said = `Archived ${memory.ref}. To find it again, use Filters.`;
  return button("Archive", `${path}/archive`, () => said);
}

/** These name the line by its id, since a branch's name can be used again. */
export function lineButtons(line) {
  const said = (verb) => (report) => {
    const total = report.changes.reduce((sum, each) => sum + each.observations + each.summaries, 0);
    return `${verb} ${words.count(total, "memory")} from ${line.branch}.`;
  };
  return [
    line.adopted < line.memories && button("Adopt", `lines/${line.id}/adopt`, said("Adopted")),
    line.adopted > 0 && button("Undo adoption", `lines/${line.id}/undo`, said("Withdrew")),
  ];
}

function button(label, path, describe) {
  async function onclick(event) {
    // A double click's second half would land on the opposite button, which replaces this one.
    if (event.detail > 1) return;
    toast(await api.post(path).then(describe, (error) => error.message));
    dispatchEvent(new Event("storechange"));
  }
  // Opposite buttons share a key, so that focus passes from one to the other.
  const key = path.slice(0, path.lastIndexOf("/"));
  return h("button", { "data-key": key, value: path, onclick }, label);
}

function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
}
