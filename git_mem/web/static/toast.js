// The note that says what the page is doing and has done, and offers to undo it.

import { byId, h } from "./dom.js";
import { recoverFocus } from "./focus.js";

const MILLISECONDS = 10000;
const toast = byId("toast");
let fading = null;

export function showWorking(words) {
  clearTimeout(fading);
  replace(h("span", { class: "working" }, `${words}…`));
}

/** Say how a change turned out, and have the page show it. */
export function announce(message, onUndo) {
  const undo = onUndo && h("button", { "aria-keyshortcuts": "u", onclick: onUndo }, "Undo");
  replace(h("span", {}, message), undo);
  fadeLater();
  dispatchEvent(new Event("storechange"));
}

export const undoLast = () => toast.querySelector("button")?.click();

function fadeLater() {
  clearTimeout(fading);
  const fade = () => (toast.matches(":hover, :focus-within") ? fadeLater() : replace());
  fading = setTimeout(fade, MILLISECONDS);
}

function replace(...content) {
  const hadFocus = toast.contains(document.activeElement);
  toast.replaceChildren(...content.filter(Boolean));
  if (hadFocus) recoverFocus();
}
