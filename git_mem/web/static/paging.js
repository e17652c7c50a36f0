// How much of a list is shown.

import { h } from "./dom.js";
import { go } from "./state.js";

export const PAGE = 40;

export const shownIn = (state) => Number(state.shown) || PAGE;

/** Its key changes with each page, so that the focus passes to the first of the new cards. */
export function moreButton(state) {
  const shown = shownIn(state) + PAGE;
  const onclick = () => go({ shown }, { replace: true });
  return h("button", { class: "stop", "data-key": `more ${shown}`, onclick }, "Show more");
}
