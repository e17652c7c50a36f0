// Each entry in the history keeps its place on the page, through Back, Forward and reload.

import { byId, firstInSight, stops } from "./dom.js";
import { listOf } from "./state.js";

const places = JSON.parse(sessionStorage.getItem("places") ?? "{}");
const panel = byId("detail");
let drawn = {};

export function watchScrolling() {
  // The browser would restore the position before the list has been fetched.
  history.scrollRestoration = "manual";
  addEventListener("pagehide", () => {
    notePlace();
    sessionStorage.setItem("places", JSON.stringify(places));
  });
}

/** Another list starts at its top. Opening a memory, or showing more, stays where it is. */
export function keepingPlace(state, draw) {
  const earlier = drawn;
  notePlace();
  draw();
  const { open } = state;
  drawn = { entry: entry(), list: listOf(state), open };
  if (drawn.entry !== earlier.entry && places[drawn.entry]) return restore(places[drawn.entry]);
  if (drawn.list !== earlier.list) scrollTo(0, 0);
  else if (open !== earlier.open) restore(places[earlier.entry]);
  if (open !== earlier.open) panel.scrollTop = 0;
}

function entry() {
  if (!history.state) history.replaceState({ entry: `${Math.random()}` }, "");
  return history.state.entry;
}

const top = (element) => element.getBoundingClientRect().top;

/** A place is that of a card, since more may have arrived above it when the user returns. */
function notePlace() {
  if (!drawn.entry) return;
  const first = scrollY > 0 && firstInSight();
  const mark = first && { key: first.dataset.key, top: top(first) };
  places[drawn.entry] = { y: scrollY, mark, detail: panel.scrollTop };
}

function restore({ y, mark, detail }) {
  const marked = mark && stops().find((stop) => stop.dataset.key === mark.key);
  scrollTo(0, marked ? scrollY + top(marked) - mark.top : y);
  panel.scrollTop = detail;
}
