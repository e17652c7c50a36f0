// What the page shows. It lives in the URL's fragment, so Back, reload and new tabs all work.

import { queryString } from "./api.js";

export const ALL_PROJECTS = "*";
const NARROWING = [
  ...["q", "mode", "type", "file", "concept", "source", "author", "no_commits"],
  ...["since", "until", "branches", "line", "branch"],
];
export const NO_FILTERS = Object.fromEntries(NARROWING.map((name) => [name, ""]));

let typingIn = null; // the field whose typing made the present entry of the history
let beforeTyping = null; // the address of the entry before that one
let repeated = null; // the present address, if typing has only led back to that one

export const current = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const isNarrowed = (state) => Object.keys(NO_FILTERS).some((name) => state[name]);

/** What tells one list from another, however much of it is shown. */
export const listOf = ({ open, shown, unfolded, ...list }) => JSON.stringify(list);

/** The address of this page with `changes` made. An empty value removes its key. */
const href = (changes) => `#${queryString({ ...current(), ...changes })}`;

/** Each change is one entry in the history. So is all that is `typedIn` one field at a stretch. */
export function go(changes, { replace = false, typedIn = null } = {}) {
  const address = href(changes);
  const continues = typedIn && typedIn === typingIn;
  if (!continues) endTyping();
  if (address === href({})) return;
  typingIn = typedIn;
  if (!continues) beforeTyping = href({});
  if (replace || continues || repeated) history.replaceState(history.state, "", address);
  else history.pushState(null, "", address);
  repeated = continues && address === beforeTyping ? address : null;
  dispatchEvent(new CustomEvent("statechange", { detail: typedIn }));
}

/** Go to another list, which starts with one page. */
export const narrow = (changes, options) => go({ ...changes, shown: "", unfolded: "" }, options);

export function endTyping() {
  typingIn = null;
}

/** `onChange` is given the field that was typed in, if that was the cause. */
export function watchState(onChange) {
  addEventListener("statechange", ({ detail }) => onChange(detail));
  addEventListener("popstate", () => {
    // An entry cannot be removed. So the next change reuses a repeated one, and Back passes it.
    const isRepeat = repeated === href({});
    repeated = null;
    endTyping();
    onChange(null);
    if (isRepeat) history.back();
  });
}

/** Properties for a link whose markup does not change whenever the rest of the state does. */
export function link(changes) {
  return {
    href: `#${queryString({ project: current().project, ...changes })}`,
    onclick(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go(changes);
    },
  };
}

/** The API's parameters for the chosen project. With none, the server's own. */
export function project(state) {
  const everything = state.project === ALL_PROJECTS;
  return { project: !everything && state.project, all_projects: everything };
}

/** The API's parameters for whose memories to show. */
export const scope = (state) => ({ ...project(state), all: state.branches !== "merged" });
