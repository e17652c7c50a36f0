// What is folded until it is asked for. The address says which parts have been.

import { card, idOf } from "./cards.js";
import { h } from "./dom.js";
import { current, go } from "./state.js";

const unfoldedIn = (state) => state.unfolded?.split(",") ?? [];

export const isUnfolded = (state, key) => unfoldedIn(state).includes(key);

export function foldable(key, isOpen, label, content) {
  function onclick(event) {
    event.preventDefault();
    const others = unfoldedIn(current()).filter((each) => each !== key);
    go({ unfolded: (isOpen ? others : [...others, key]).join() }, { replace: true });
  }
  const summary = h("summary", { class: "stop", "data-key": `fold ${key}`, onclick }, label);
  return h("details", { open: isOpen && "" }, summary, content);
}

/** Search results, with each near-duplicate under the better match that it repeats. */
export function folded(memories, state) {
  const groups = new Map();
  for (const memory of memories) {
    const group = groups.get(memory.match.repeats);
    if (group) group.push(memory);
    else groups.set(memory.ref, [memory]);
  }
  const asCard = (memory) => card(memory, { dated: true, open: state.open });
  return [...groups.values()].map(([best, ...alike]) => {
    const isFolded = alike.length > 0 && !isUnfolded(state, idOf(best));
    return [asCard(best), isFolded ? unfoldButton(idOf(best), alike.length) : alike.map(asCard)];
  });
}

/** Once it has gone, the focus passes to the first of the cards that take its place. */
function unfoldButton(id, count) {
  const onclick = () => go({ unfolded: [...unfoldedIn(current()), id].join() }, { replace: true });
  const properties = { class: "stop quiet alike", "data-key": `alike ${id}`, onclick };
  return h("button", properties, `and ${count} like it`);
}
