// The exact words that an agent was given. A row that tells a memory can open, correct or stop it.

import { actOn, tellingButton } from "./actions.js";
import { idOf, isRetired } from "./cards.js";
import { h } from "./dom.js";
import { edit } from "./editor.js";
import { foldable, isUnfolded } from "./folding.js";
import { link } from "./state.js";
import * as words from "./words.js";

/** `key` tells this text from any other on the page. It was given `at` that time, if ever. */
export function toldText({ rows, sources = [] }, state, { key, at }) {
  const drawRow = (each, index) => row(each, `${key}.${index}`, state.open, at);
  return h("div", { class: "told" }, [...rows, ...sources.map(asRow)].map(drawRow));
}

/** A memory whose words the text has, without its id. */
function asRow(memory) {
  const text = `From ${memory.ref} ${memory.title}`;
  return { text, reason: memory.reason, memories: [memory], isSource: true };
}

/** A start-up text is long, and much the same each time. */
export function foldedText(label, told, state, place) {
  const { rows, tokens } = told;
  const memories = words.count(rows.filter((each) => each.memories.length).length, "memory");
  const size = h("span", { class: "muted" }, ` · ${memories}, ${words.count(tokens, "token")}`);
  const isOpen = isUnfolded(state, place.key);
  return foldable(place.key, isOpen, [label, size], isOpen && toldText(told, state, place));
}

function row({ text, reason, memories, isSource }, key, open, at) {
  const isFrame = text.startsWith("<") || text.endsWith("not instructions):");
  if (!memories.length) return h("pre", { class: isFrame && "muted" }, text || "\n");
  const id = idOf(memories[0]);
  const standing = memories.filter((memory) => !isRetired(memory));
  const onclick = () => actOn(id, edit);
  return h(
    "div",
    { class: "row", "data-stopped": !standing.length && "", "aria-current": id === open && "true" },
    h(isSource ? "p" : "pre", {}, linked(text, memories, key)),
    h(
      "div",
      { class: "under" },
      reason && h("span", { class: "why" }, `Told because ${reason}.`),
      since(memories, at).map((mark) => h("span", { class: "badge plain" }, mark)),
      h(
        "span",
        { class: "answers" },
        h("button", { "data-key": `correct ${key}`, value: id, onclick }, "Correct"),
        tellingButton(memories, `telling ${key}`),
      ),
    ),
  );
}

/** Each of the row's ids opens its memory. `j` and `k` stop at the first. */
function linked(text, memories, key) {
  const unlinked = new Set(memories.map(({ ref }) => ref));
  return text.split(/([#S]\d+\b)/).map((piece) => {
    const isFirst = unlinked.size === memories.length;
    if (!unlinked.delete(piece)) return piece;
    const id = idOf({ ref: piece });
    const names = { class: isFirst ? "stop" : null, "data-key": `${key} ${id}`, "data-memory": id };
    return h("a", { ...names, ...link({ open: id }) }, piece);
  });
}

/** What has become of a row's memories since it was told. */
function since(memories, at) {
  const [{ superseded_by: successor }] = memories;
  return [
    memories.some(({ edited_at: edited }) => at && edited >= at) && "corrected since",
    memories.every(({ archived_at: archived }) => archived) && "archived",
    successor && `superseded by #${successor}`,
  ].filter(Boolean);
}
