// The page is a function of its address and the store. When either changes, it is drawn again.

import { forgetAnswers } from "./api.js";
import { loadBranches } from "./branches.js";
import { loadDetail } from "./detail.js";
import { byId } from "./dom.js";
import { loadFeed } from "./feed.js";
import { fillFilters, watchFilters } from "./filters.js";
import { loadHeader, watchHeader } from "./header.js";
import { watchKeys } from "./keys.js";
import { watchServer } from "./live.js";
import { current } from "./state.js";

let busy = false;
let outdated = false;
let listShown = "";

/** However many calls come while one is loading, they cause one more load. */
async function refresh() {
  outdated = true;
  if (busy) return;
  busy = true;
  try {
    while (outdated) {
      outdated = false;
      await draw();
    }
  } finally {
    busy = false;
  }
}

async function draw() {
  const [address, state] = [location.hash, current()];
  const parts = [loadHeader, state.view === "branches" ? loadBranches : loadFeed, loadDetail];
  const loaded = await Promise.allSettled(parts.map((load) => load(state)));
  if (address !== location.hash) return;
  for (const { value: drawPart } of loaded) drawPart?.();
  // Another list starts at its top; opening a memory, or showing more, keeps the place.
  const list = JSON.stringify({ ...state, open: undefined, shown: undefined });
  if (listShown && list !== listShown) scrollTo(0, 0);
  listShown = list;
  const problem = loaded.find(({ reason }) => reason)?.reason.message ?? "";
  byId("problem").textContent = problem;
  byId("problem").hidden = !problem;
}

function navigate() {
  fillFilters(current());
  refresh();
}

function reload() {
  forgetAnswers();
  refresh();
}

addEventListener("hashchange", navigate);
addEventListener("storechange", reload);
watchHeader();
watchFilters();
watchKeys();
watchServer(reload);
navigate();
