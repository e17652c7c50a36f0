// The buttons that change something.

import * as api from "./api.js";
import { idOf, isRetired } from "./cards.js";
import { h } from "./dom.js";
import { announce, showWorking } from "./toast.js";
import * as words from "./words.js";

const underWay = new Set();

// An action has a label, one or more paths to post to, words for the wait and for its result,
// and perhaps the action that would undo it.

const refsOf = (memories) => memories.map(({ ref }) => ref).join(", ");
const pathsTo = (verb, memories) => memories.map((each) => `observations/${idOf(each)}/${verb}`);

const archiving = (memories) => ({
  label: "Archive",
  path: pathsTo("archive", memories),
  waiting: `Archiving ${refsOf(memories)}`,
  outcome: () => `Archived ${refsOf(memories)}, which agents are no longer told.`,
  undo: () => restoring(memories),
});

export const restoring = (memories) => ({
  label: "Restore",
  path: pathsTo("restore", memories),
  waiting: `Restoring ${refsOf(memories)}`,
  outcome: () => `Restored ${refsOf(memories)}.`,
  undo: () => !memories.some((memory) => memory.superseded_by) && archiving(memories),
});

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

export const archiveButton = (memory) =>
  button((isRetired(memory) ? restoring : archiving)([memory]), "archiving");
export const togglePin = (memory) => perform((memory.pinned_here ? unpinning : pinning)(memory));

export function archive(memory) {
  if (!isRetired(memory)) perform(archiving([memory]));
}

/** For a row that an agent was told. It may have the words of several turns, and all must go. */
export function tellingButton(memories, key) {
  const standing = memories.filter((memory) => !isRetired(memory));
  if (standing.length) return button({ ...archiving(standing), label: "Stop telling" }, key);
  const archived = memories.filter((memory) => !memory.superseded_by);
  return archived.length > 0 && button({ ...restoring(archived), label: "Tell again" }, key);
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

export async function perform({ path, parameters, waiting, outcome, undo }) {
  const key = `${path}`;
  if (underWay.has(key)) return;
  underWay.add(key);
  showWorking(waiting);
  try {
    let answer;
    for (const each of [path].flat()) answer = await api.post(each, null, parameters);
    const opposite = undo?.(answer);
    announce(withWarning(outcome(answer), answer), opposite && (() => perform(opposite)));
  } catch (error) {
    announce(error.message);
  }
  underWay.delete(key);
}

/** A change that has made the pins too long is no plain success. */
export const withWarning = (done, { warning }) =>
  warning ? `${done.split(". ")[0].replace(/\.$/, "")}, but ${words.pinWarning(warning)}.` : done;
