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

/** Someone else's pin can be made the user's own, or removed. */
export function pinButtons(memory) {
  if (memory.archived_at || memory.superseded_by) return [];
  const path = `observations/${idOf(memory)}`;
  const key = `${path}/pinning`;
  const pin = button(memory.pinned ? "Make it my rule" : "Pin", `${path}/pin`, pinOutcome, key);
  const unpin = button("Unpin", `${path}/unpin`, pinOutcome, memory.pinned_here ? key : `${key}/other`);
  return [!memory.pinned_here && pin, memory.pinned && unpin];
}

export async function togglePin(id) {
  const path = `observations/${id}`;
  const toggled = api.get(path).then(({ pinned_here: own }) => api.post(`${path}/${own ? "unpin" : "pin"}`));
  await report(toggled, pinOutcome);
}

function pinOutcome({ ref, pinned, pinned_here: own }) {
  if (own) return `Pinned ${ref}. Every agent starts with it as your rule.`;
  if (!pinned) return `Unpinned ${ref}.`;
  return `Pinned ${ref} as reference data only, because an agent started this viewer.`;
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

/** Opposite buttons share a `key`, so that focus passes from one to the other. */
function button(label, path, describe, key = path.slice(0, path.lastIndexOf("/"))) {
  function onclick(event) {
    // A double click's second half would land on the opposite button, which replaces this one.
    if (event.detail <= 1) report(api.post(path), describe);
  }
  return h("button", { "data-key": key, value: path, onclick }, label);
}

async function report(change, describe) {
  toast(await change.then(describe, (error) => error.message));
  dispatchEvent(new Event("storechange"));
}

function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
}
