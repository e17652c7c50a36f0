// Search results, with each near-duplicate folded under the better match that it repeats.

import { card, idOf } from "./cards.js";
import { h } from "./dom.js";
import { current, go } from "./state.js";

const unfoldedIn = (state) => state.unfolded?.split(",") ?? [];

export function folded(memories, state) {
  const groups = new Map();
  for (const memory of memories) {
    const group = groups.get(memory.match.repeats);
    if (group) group.push(memory);
    else groups.set(memory.ref, [memory]);
  }
  const asCard = (memory) => card(memory, { dated: true, open: state.open });
  return [...groups.values()].map(([best, ...alike]) => {
    const isFolded = alike.length > 0 && !unfoldedIn(state).includes(idOf(best));
    return [asCard(best), isFolded ? unfoldButton(idOf(best), alike.length) : alike.map(asCard)];
  });
}

/** Once it has gone, the focus passes to the first of the cards that take its place. */
function unfoldButton(id, count) {
  const onclick = () => go({ unfolded: [...unfoldedIn(current()), id].join() }, { replace: true });
  const properties = { class: "stop quiet alike", "data-key": `alike ${id}`, onclick };
  return h("button", properties, `and ${count} like it`);
}
