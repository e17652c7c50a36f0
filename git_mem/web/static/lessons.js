// Lessons, each with the user's words that it rests on.

import * as api from "./api.js";
import { card, idOf } from "./cards.js";
import { byId, code, emptyState, h, show } from "./dom.js";
import { moreButton, shownIn } from "./paging.js";
import { link, scope } from "./state.js";
import * as words from "./words.js";

const MOST_SOURCES = 3;

/** Fetches the lessons, and returns the function that draws them. */
export async function loadLessons(state) {
  const page = await api.list("lessons", { ...scope(state), standings: true }, shownIn(state));
  const lessonCard = (memory) => {
    const more = memory.sources.length - MOST_SOURCES;
    const extra = sourceList(memory.sources.slice(0, MOST_SOURCES), more > 0 && `and ${more} more`);
    return card(memory, { dated: true, open: state.open, extra });
  };
  return () =>
    show(
      byId("lessons"),
      page.items.length > 0 && h("h2", { class: "group" }, "The most often confirmed first"),
      page.items.map(lessonCard),
      page.has_more && moreButton(state),
      !page.items.length &&
        emptyState(
          "No lessons yet",
          "The rules that you state to agents come here, with what you keep asking for and what ",
          [code("git mem learn"), " draws from your conversations."],
        ),
    );
}

export function sourceList(sources, last) {
  const source = (turn) =>
    h(
      "li",
      {},
      h("a", { class: "ref", ...link({ open: idOf(turn) }) }, turn.ref),
      turn.said,
      h("time", { title: words.moment(turn.created_at) }, words.ago(turn.created_at)),
    );
  const rest = last && h("li", { class: "muted" }, last);
  return sources.length > 0 && h("ul", { class: "sources" }, sources.map(source), rest);
}
