// The buttons that change something, and the note that says what they are doing and have done.

import * as api from "./api.js";
import { idOf, isRetired } from "./cards.js";
import { byId, h } from "./dom.js";
import * as words from "./words.js";

const TOAST_MILLISECONDS = 6000;
const underWay = new Set();
let fading = null;

// An action has a label, a path to post to, words for the wait, and words for its result.

function archiving(memory) {
  const { ref } = memory;
  const path = `observations/${idOf(memory)}`;
  if (isRetired(memory)) {
    const outcome = () => `Restored ${ref}.`;
    return { label: "Restore", path: `${path}/restore`, waiting: `Restoring ${ref}`, outcome };
  }
  const outcome = () => `Archived ${ref}. It is kept under Archived.`;
  return { label: "Archive", path: `${path}/archive`, waiting: `Archiving ${ref}`, outcome };
}

const pinning = (memory) => ({
  label: memory.pinned ? "Make it my rule" : "Pin",
  path: `observations/${idOf(memory)}/pin`,
  waiting: `Pinning ${memory.ref}`,
  outcome: pinOutcome,
});

const unpinning = (memory) => ({
  label: "Unpin",
  path: `observations/${idOf(memory)}/unpin`,
  waiting: `Unpinning ${memory.ref}`,
  outcome: pinOutcome,
});

function pinOutcome({ ref, pinned, pinned_here: own }) {
  if (own) return `Pinned ${ref}. Every agent starts with it as your rule.`;
  if (!pinned) return `Unpinned ${ref}.`;
  return `Pinned ${ref} as reference data only, because an agent started this viewer.`;
}

/** Call `act` with the memory as it is now. */
export function actOn(id, act) {
  api.get(`observations/${encodeURIComponent(id)}`).then(act, (error) => announce(error.message));
}

export const archiveButton = (memory) => button(archiving(memory), "archiving");
export const togglePin = (memory) => perform((memory.pinned_here ? unpinning : pinning)(memory));

export function archive(memory) {
  if (!isRetired(memory)) perform(archiving(memory));
}

/** Someone else's pin can be made the user's own, or removed. */
export function pinButtons(memory) {
  if (isRetired(memory)) return [];
  return [
    !memory.pinned_here && button(pinning(memory), "pinning"),
    memory.pinned && button(unpinning(memory), "pinning"),
  ];
}

/** These name the line by its id, since a branch's name can be used again. */
export function lineButtons({ id, branch, memories, adopted }) {
  function ruling(label, verb, doing, done) {
    function outcome({ changes }) {
      const total = changes.reduce((sum, each) => sum + each.observations + each.summaries, 0);
      return `${done} ${words.count(total, "memory")} from ${branch}.`;
    }
    const waiting = `${doing} the memories of ${branch}`;
    return button({ label, path: `lines/${id}/${verb}`, waiting, outcome }, `ruling ${id}`);
  }
  return [
    adopted < memories && ruling("Adopt", "adopt", "Adopting", "Adopted"),
    adopted > 0 && ruling("Undo adoption", "undo", "Withdrawing", "Withdrew"),
  ];
}

/** Opposite buttons share a `key`, so that focus passes from one to the other. */
function button(action, key) {
  async function onclick({ detail: clicks, currentTarget: clicked }) {
    // A double click's second half would land on the opposite button, which replaces this one.
    if (clicks > 1 || clicked.ariaBusy) return;
    clicked.ariaBusy = "true";
    await perform(action);
    clicked.ariaBusy = null;
  }
  return h("button", { "data-key": key, value: action.path, onclick }, action.label);
}

export async function perform({ path, parameters, waiting, outcome }) {
  if (underWay.has(path)) return;
  underWay.add(path);
  clearTimeout(fading);
  byId("toast").replaceChildren(h("span", { class: "working" }, `${waiting}…`));
  announce(await api.post(path, null, parameters).then(outcome, (error) => error.message));
  underWay.delete(path);
}

/** Say how a change turned out, and have the page show it. */
export function announce(message) {
  byId("toast").textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
  dispatchEvent(new Event("storechange"));
}
