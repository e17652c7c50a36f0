// The page is a function of its address and the store. When either changes, it is drawn again.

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
  const problem = loaded.find(({ reason }) => reason)?.reason.message ?? "";
  byId("problem").textContent = problem;
  byId("problem").hidden = !problem;
}

function navigate() {
  fillFilters(current());
  refresh();
}

addEventListener("hashchange", navigate);
addEventListener("refresh", refresh);
watchHeader();
watchFilters();
watchKeys();
watchServer(refresh);
navigate();
