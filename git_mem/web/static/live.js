// Hearing of changes while the page is in sight.

import { openStream } from "./api.js";
import { byId } from "./dom.js";

/**
 * Calls `onChange` after each change, and whenever some may have been missed. If only one
 * route's answers have changed, it is given that route.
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
    stream.addEventListener("recall", () => onChange("recalls"));
  }

  document.addEventListener("visibilitychange", follow);
  follow();
}
