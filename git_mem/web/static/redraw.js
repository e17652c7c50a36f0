// The page is a function of its address and the store. When either changes, it is drawn again.

import { loadBranches } from "./branches.js";
import { showActiveFilters } from "./chips.js";
import { loadDetail } from "./detail.js";
import { byId } from "./dom.js";
import { loadFeed } from "./feed.js";
import { keepingFocus } from "./focus.js";
import { loadHeader, showTabs } from "./header.js";
import { loadRecalled } from "./recalled.js";
import { loadReview } from "./review.js";
import { keepingPlace } from "./scroll.js";
import { current } from "./state.js";

const LISTS = new Map([
  ["branches", loadBranches],
  ["recalled", loadRecalled],
  ["review", loadReview],
]);
let drawing = null;
let outdated = false;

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
  const problem = loaded.find(({ reason }) => reason)?.reason.message ?? "";
  keepingPlace(state, () =>
    keepingFocus(state.open, () => {
      byId("problem").textContent = problem;
      byId("problem").hidden = !problem;
      // These need no answer, so that a filter which the server refuses can still be removed.
      showTabs(state);
      showActiveFilters(state);
      for (const { value: drawPart } of loaded) drawPart?.();
    }),
  );
}
