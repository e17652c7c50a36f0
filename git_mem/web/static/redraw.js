// The page is a function of its address and the store. When either changes, it is drawn again.

import { loadBranches } from "./branches.js";
import { showActiveFilters } from "./chips.js";
import { loadDetail, showNoDetail } from "./detail.js";
import { byId, emptyState, show } from "./dom.js";
import { loadFeed } from "./feed.js";
import { keepingFocus, revealFocus } from "./focus.js";
import { loadHeader, showTabs } from "./header.js";
import { loadLessons } from "./lessons.js";
import { loadRecalled } from "./recalled.js";
import { loadReview } from "./review.js";
import { keepingPlace } from "./scroll.js";
import { current, listOf } from "./state.js";

const LISTS = new Map([
  ["lessons", loadLessons],
  ["branches", loadBranches],
  ["recalled", loadRecalled],
  ["review", loadReview],
]);
let drawing = null;
let outdated = false;
let drawn = {}; // the list and the memory that the page was last drawn for

/** Settles once the page is up to date. All the calls made during one load cause one more. */
export function redraw() {
  outdated = true;
  drawing ??= drawUntilCurrent();
  return drawing;
}

async function drawUntilCurrent() {
  byId("main").ariaBusy = "true";
  try {
    while (outdated) {
      outdated = false;
      await draw();
    }
  } finally {
    byId("main").ariaBusy = null;
    drawing = null;
  }
}

async function draw() {
  const [address, state] = [location.hash, current()];
  const parts = [loadHeader, LISTS.get(state.view) ?? loadFeed, loadDetail];
  const loaded = await Promise.allSettled(parts.map((load) => load(state)));
  if (address !== location.hash) return;
  const [, list, detail] = loaded.map(({ reason }) => reason);
  const failure = loaded.find(({ reason }) => reason && !reason.isRefusal);
  const problem = failure?.reason.message ?? "";
  const hasClosed = drawn.open && !state.open;
  keepingPlace(state, () =>
    keepingFocus(state.open, () => {
      byId("problem").textContent = problem;
      byId("problem").hidden = !problem;
      // These need no answer, so that a filter which the server refuses can still be removed.
      showTabs(state);
      showActiveFilters(state);
      for (const { value: drawPart } of loaded) drawPart?.();
      // What was fetched for another search, filter or memory would pass for this one's.
      if (list && (list.isRefusal || drawn.list !== listOf(state))) showNoList(state, list.message);
      if (detail && drawn.open !== state.open) showNoDetail(state, detail.message);
    }),
  );
  drawn = { list: listOf(state), open: state.open };
  if (hasClosed) revealFocus();
}

function showNoList({ view }, why) {
  byId("activity").hidden = true;
  byId("note").textContent = "";
  show(byId(LISTS.has(view) ? view : "feed"), emptyState("This cannot be listed", why));
}
