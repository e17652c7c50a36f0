// The project switcher, the tabs and the choice of light or dark.

import * as api from "./api.js";
import { byId, h, show } from "./dom.js";
import { ALL_PROJECTS, current, link, narrow } from "./state.js";

// Each view, its label, and the section that shows it.
const TABS = [
  ["", "Memories", "memories"],
  ["branches", "Branches", "branches"],
  ["recalled", "Recalled", "recalled"],
  ["review", "Review", "review"],
  ["archived", "Archived", "memories"],
];
const root = document.documentElement;

export function watchHeader() {
  byId("project").addEventListener("change", ({ target }) =>
    narrow({ project: target.value, open: "", line: "", branch: "" }),
  );
  root.dataset.theme = localStorage.getItem("theme") ?? "";
  byId("theme").addEventListener("click", switchTheme);
}

/** Switching back to the system's choice follows the system again. */
function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  localStorage.setItem("theme", root.dataset.theme);
}

/** The name of the project that is shown, or `ALL_PROJECTS`. */
export async function chosenProject(state) {
  const { items } = await api.list("projects");
  return state.project ?? items.find((project) => project.current)?.name ?? ALL_PROJECTS;
}

/** Fetches the projects, and returns the function that draws their switcher. */
export async function loadHeader(state) {
  const [{ items }, chosen] = await Promise.all([api.list("projects"), chosenProject(state)]);
  return () => {
    show(
      byId("project"),
      items.map(({ name }) => h("option", { value: name }, name)),
      h("option", { value: ALL_PROJECTS }, "All projects"),
    );
    // Setting it would disturb a list that the user has open.
    if (byId("project").value !== chosen) byId("project").value = chosen;
    document.title = chosen === ALL_PROJECTS ? "git mem" : `${chosen} · git mem`;
  };
}

/** The change of state that leads to a view. */
export function viewChange(view) {
  return view === (current().view ?? "") ? { view, open: "" } : { view, open: "", shown: "" };
}

export function showTabs(state) {
  const [view, , section] = TABS.find(([name]) => name === state.view) ?? TABS[0];
  for (const each of document.querySelectorAll("main > section")) each.hidden = each.id !== section;
  show(byId("tabs"), TABS.map(([name, label]) => tab(name, label, name === view)));
  const search = byId("filters").elements.q;
  search.placeholder = view === "archived" ? "Search the archive" : "Search memories";
}

function tab(view, label, isCurrent) {
  const properties = { "data-key": label, "aria-current": isCurrent && "page" };
  return h("a", { ...properties, ...link(viewChange(view)) }, label);
}
