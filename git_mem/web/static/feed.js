// The list of memories: the pins and the newest, or the best matches.

import * as api from "./api.js";
import { card } from "./cards.js";
import { chart } from "./chart.js";
import { byId, code, emptyState, h, show } from "./dom.js";
import { showFilters } from "./filters.js";
import { NO_FILTERS, go, scope } from "./state.js";
import * as words from "./words.js";

const PAGE = 40;

/** Fetches the feed, and returns the function that draws it. */
export async function loadFeed(state) {
  const { file, concept, since, until, retired, line, type, mode, open } = state;
  const query = state.q?.trim();
  const narrowed = { ...scope(state), file, concept, retired, line };
  const chosen = { ...narrowed, since, until, type, summaries: !type };
  const shown = Number(state.shown) || PAGE;
  const isWhole = !Object.keys(NO_FILTERS).some((name) => state[name]);
  const [page, stats, pins] = await Promise.all([
    query
      ? api.list("search", { ...chosen, query, mode }, shown)
      : api.list("observations", chosen, shown),
    api.get("stats", narrowed),
    isWhole ? api.list("pins", scope(state)) : { items: [] },
  ]);
  const onTop = new Set(pins.items.map(({ ref }) => ref));
  const others = page.items.filter(({ ref }) => !onTop.has(ref));
  return () => {
    byId("activity").hidden = !stats.activity.length;
    byId("chart").hidden = Boolean(query);
    show(byId("chart"), chart(stats.activity, state));
    showFilters(state, stats.types);
    byId("note").textContent = page.note ?? "";
    show(
      byId("feed"),
      onTop.size > 0 && h("h2", { class: "group" }, "Pinned"),
      pins.items.map((memory) => card(memory, { dated: true, open })),
      query
        ? page.items.map((memory) => card(memory, { dated: true, open }))
        : byDay(others, open),
      page.has_more && moreButton(shown + PAGE),
      !page.items.length && !onTop.size && nothing(state),
    );
  };
}

function byDay(memories, open) {
  const days = memories.map((memory) => words.day(memory.created_at));
  return memories.map((memory, index) => [
    days[index] !== days[index - 1] && h("h2", { class: "group" }, days[index]),
    card(memory, { dated: false, open }),
  ]);
}

function moreButton(shown) {
  const onclick = () => go({ shown }, { replace: true });
  return h("button", { class: "stop", "data-key": "more", value: shown, onclick }, "Show more");
}

function nothing(state) {
  if (Object.keys(NO_FILTERS).some((name) => state[name])) {
    return emptyState(
      state.q ? `Nothing matches “${state.q}”` : "Nothing matches these filters",
      "Try other words or another project, or ",
      h("button", { class: "inline", onclick: () => go(NO_FILTERS) }, "clear the search and filters"),
      ".",
    );
  }
  return emptyState(
    "No memories yet",
    ["In a repository where you have run ", code("git mem init"), ", write one with "],
    [code('git mem add "What you learned"'), ", or mine its history with "],
    [code("git mem import --from git"), ". They appear here as they are made."],
  );
}
