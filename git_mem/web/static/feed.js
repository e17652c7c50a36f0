// The list of memories: the pins and the newest, or the best matches; or the archived ones.

import * as api from "./api.js";
import { card } from "./cards.js";
import { chart, countsIn, totals } from "./chart.js";
import { chosenTypes, showTypes } from "./chips.js";
import { period } from "./days.js";
import { byId, code, emptyState, h, show } from "./dom.js";
import { folded } from "./folding.js";
import { moreButton, PAGE, shownIn } from "./paging.js";
import { NO_FILTERS, isNarrowed, link, narrow, scope } from "./state.js";
import * as words from "./words.js";

/** Fetches the feed, and returns the function that draws it. */
export async function loadFeed(state) {
  const { type, mode, open } = state;
  const query = state.q?.trim();
  const chosen = { ...filters(state), type, summaries: !type, standings: true };
  const shown = shownIn(state);
  const hasPins = !isNarrowed(state) && state.view !== "archived";
  const [page, activity, pins] = await Promise.all([
    query
      ? search({ ...chosen, query, mode, snippets: true }, shown)
      : api.list("observations", chosen, shown),
    api.get("activity", filters(state)),
    hasPins ? api.list("pins", { ...scope(state), standings: true }) : { items: [] },
  ]);
  const onTop = new Set(pins.items.map(({ ref }) => ref));
  const others = page.items.filter(({ ref }) => !onTop.has(ref));
  return () => {
    showActivity(state, countsIn(activity));
    byId("note").textContent = page.note ?? "";
    show(
      byId("feed"),
      onTop.size > 0 && h("h2", { class: "group" }, "Pinned"),
      pins.warning && h("p", { class: "notice" }, pinAdvice(pins.warning)),
      pins.items.map((memory) => card(memory, { dated: true, open })),
      query ? folded(others, state) : byDay(others, state),
      page.has_more && moreButton(state),
      !page.items.length && !onTop.size && nothing(state),
    );
  };
}

/** The API's parameters for every filter but the type, whose chips count the other types too. */
function filters(state) {
  const { file, concept, source, author, no_commits, line } = state;
  return {
    ...scope(state),
    ...period(state),
    ...{ file, concept, source, author, no_commits, line },
    archived: state.view === "archived",
    dead_ends: state.branches === "dead",
  };
}

/** A deeper search may rank differently, so it only adds to what a shallower one found. */
async function search(parameters, shown) {
  const found = new Map();
  for (let depth = PAGE; ; depth *= 4) {
    const page = await api.list("search", parameters, depth);
    for (const memory of page.items) if (!found.has(memory.ref)) found.set(memory.ref, memory);
    if (depth >= shown || !page.has_more) {
      const items = [...found.values()].slice(0, shown);
      return { ...page, items, has_more: page.has_more || found.size > shown };
    }
  }
}

function showActivity(state, counts) {
  const types = chosenTypes(state);
  const charted = counts.filter(({ type }) => !types.length || types.includes(type));
  byId("activity").hidden = !counts.length;
  show(byId("chart"), !state.q && chart(charted));
  showTypes(state, totals(counts));
}

const pinAdvice = (warning) =>
  `${words.capitalised(words.pinWarning(warning))}. Unpin or shorten some.`;

const retirement = ({ archived_at: at }) => (at ? `Archived · ${words.day(at)}` : "Superseded");

function byDay(memories, { view, open }) {
  const dated = view === "archived";
  const days = memories.map((each) => (dated ? retirement(each) : words.day(each.created_at)));
  return memories.map((memory, index) => [
    days[index] !== days[index - 1] && h("h2", { class: "group" }, days[index]),
    card(memory, { dated, open }),
  ]);
}

function nothing(state) {
  const isArchive = state.view === "archived";
  if (isNarrowed(state)) {
    const archive = link({ view: "archived" });
    const onclick = () => narrow(NO_FILTERS);
    return emptyState(
      state.q ? `Nothing matches “${state.q}”` : "Nothing matches these filters",
      "Try other words or another project, ",
      !isArchive && [h("a", { class: "inline", ...archive }, "look in the archive"), ", "],
      ["or ", h("button", { class: "inline", onclick }, "clear the search and filters")],
      ".",
    );
  }
  if (isArchive) {
    return emptyState(
      "Nothing is archived",
      "Archived and superseded memories are kept here, where agents do not see them.",
    );
  }
  return emptyState(
    "No memories yet",
    ["In a repository where you have run ", code("git mem init"), ", write one with "],
    [code('git mem add "What you learned"'), ", or mine its history with "],
    [code("git mem import --from git"), ". They appear here as they are made."],
  );
}
