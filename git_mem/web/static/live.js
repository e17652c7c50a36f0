// Hearing of changes while the page is in sight.

import { openStream } from "./api.js";
import { byId } from "./dom.js";

// The routes whose answers change while an agent works, before any memory does.
const OF_AGENTS = ["recalls", "conversations", "hand-overs", "overlaps"];

/**
 * Calls `onChange` after each change, and whenever some may have been missed. If only some
 * routes' answers have changed, it is given those routes.
 */
export function watchServer(onChange) {
  let stream = null;

  function report(isLive) {
    byId("live").textContent = isLive ? "Live" : "Offline";
    byId("live").dataset.live = isLive;
    onChange();
  }

  // A browser allows few connections to one server, so a hidden tab gives up its own.
  function follow() {
    stream?.close();
    if (document.hidden) return;
    stream = openStream();
    stream.addEventListener("ready", () => report(true));
    stream.addEventListener("error", () => report(false));
    stream.addEventListener("change", () => onChange());
    stream.addEventListener("recall", () => onChange(...OF_AGENTS));
  }

  document.addEventListener("visibilitychange", follow);
  // Nothing tells of a file that was saved in an editor, which may make a memory stale.
  addEventListener("focus", () => onChange());
  follow();
}
