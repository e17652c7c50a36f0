// When the element with the focus goes, the focus passes to the one that takes its place.

import { byId, firstInSight, stops } from "./dom.js";

const panel = byId("detail");
const search = byId("filters").elements.q;
const chips = () => [...byId("narrowing").children];
let opened;
let placeInList = [];

/** `open` is the memory whose detail is shown once `draw` has run. */
export function keepingFocus(open, draw) {
  const held = document.activeElement;
  const placeInChips = placeOf(held, chips());
  placeInList = placeOf(heldStop(), stops()) ?? placeOf(stopOf(opened), stops()) ?? placeInList;
  const isStep = Boolean(held.closest(".timeline"));
  const wasOpen = opened;
  opened = open;
  draw();
  if (open && open !== wasOpen && !(isStep && panel.contains(document.activeElement))) focus(panel);
  else if (placeInChips && isLost()) focus(heir(placeInChips, chips()) ?? search);
  else if (held !== document.body || open !== wasOpen) recoverFocus();
}

/** What has the focus. The buttons of a row that an agent was told stand for its link. */
export function heldStop() {
  const held = document.activeElement;
  return held.closest(".row")?.querySelector(".stop") ?? held;
}

/** The list's link to a memory. Of several, the one that last had the focus. */
export function stopOf(id) {
  const all = stops().filter((stop) => id && stop.dataset.memory === id);
  return all.find((stop) => stop.dataset.key === placeInList[0]) ?? all[0];
}

/** For someone at the keyboard, when a memory has closed and the list has moved meanwhile. */
export function revealFocus() {
  const held = document.activeElement;
  if (held.matches(".stop:focus-visible")) held.scrollIntoView({ block: "nearest" });
}

/** Tab goes round the open memory. Beyond its first control is the far end of the list. */
export function tabInDetail({ target, shiftKey }) {
  if (!panel.contains(target)) return null;
  const controls = [...panel.querySelectorAll("a, button, summary")];
  const [first, last] = [controls[0], controls.at(-1)];
  if (shiftKey && (target === first || target === panel)) return () => last.focus();
  return !shiftKey && target === last && (() => first.focus());
}

export function recoverFocus() {
  if (isLost()) focus(opened ? panel : (heir(placeInList, stops()) ?? byId("main")));
}

/** Leave a field for the list, where the shortcuts work, without moving the page. */
export function focusList() {
  focus(firstInSight() ?? byId("main"));
}

const focus = (element) => element.focus({ preventScroll: true });

function isLost() {
  const held = document.activeElement;
  return held === document.body || !held.checkVisibility({ visibilityProperty: true });
}

/** The element's key, then the keys of those before it, nearest first. */
function placeOf(element, among) {
  const upToIt = among.slice(0, among.indexOf(element) + 1);
  return upToIt.length ? upToIt.map((each) => each.dataset.key).reverse() : null;
}

function heir([own, ...before], among) {
  const keys = among.map((each) => each.dataset.key);
  if (keys.includes(own)) return among[keys.indexOf(own)];
  const previous = keys.indexOf(before.find((key) => keys.includes(key)));
  return among[previous + 1] ?? among[previous];
}
