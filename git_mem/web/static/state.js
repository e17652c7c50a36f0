// What the page shows. It lives in the URL's fragment, so Back, reload and new tabs all work.

import { queryString } from "./api.js";

export const ALL_PROJECTS = "*";
export const NO_FILTERS = Object.fromEntries(
  ["q", "type", "file", "concept", "since", "until", "line"].map((name) => [name, ""]),
);

export const current = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The address of this page with `changes` made. An empty value removes its key. */
export const href = (changes) => `#${queryString({ ...current(), ...changes })}`;

export function go(changes, { replace = false } = {}) {
  if (replace) location.replace(href(changes));
  else location.assign(href(changes));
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

/** The API's parameters for whose memories to show. With no project, the server's own. */
export function scope(state) {
  const everything = state.project === ALL_PROJECTS;
  return { project: !everything && state.project, all_projects: everything, all: !state.merged };
}
