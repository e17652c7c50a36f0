// The project switcher, the tabs and the choice of light or dark.

import * as api from "./api.js";
import { byId, code, h, show } from "./dom.js";
import { ALL_PROJECTS, current, link, narrow } from "./state.js";

// Each view, its label, and the section that shows it.
const TABS = [
  ["", "Memories", "memories"],
  ["lessons", "Lessons", "lessons"],
  ["branches", "Branches", "branches"],
  ["recalled", "Recalled", "recalled"],
  ["review", "Review", "review"],
  ["archived", "Archived", "memories"],
];
const root = document.documentElement;
let waiting = 0; // for review

export function watchHeader() {
  byId("project").addEventListener("change", ({ target }) =>
    narrow({ project: target.value, open: "", line: "", branch: "", conversation: "" }),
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
  const [{ items }, chosen, { not_set_up: folder }] = await Promise.all([
    api.list("projects"),
    chosenProject(state),
    api.get("health"),
  ]);
  const queue = chosen !== ALL_PROJECTS && api.list("review", { project: state.project });
  // The count is not worth waiting for, nor a message if it fails.
  Promise.resolve(queue).then((page) => showWaiting(state, page.items?.length), () => {});
  return () => {
    show(byId("notice"), folder && notSetUp(folder, items.length > 0));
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

function showWaiting({ project }, count) {
  if (project !== current().project) return;
  waiting = count;
  drawTabs(current());
}

function notSetUp(folder, hasOthers) {
  const others = hasOthers && ", so these are the memories of other projects";
  const advice = [". Run ", code("git mem init"), " there."];
  return h("span", {}, "git mem is not set up in ", h("b", {}, folder), others, advice);
}

/** The change of state that leads to a view. */
export function viewChange(view) {
  const change = { view, open: "", conversation: "" };
  return view === (current().view ?? "") ? change : { ...change, shown: "", unfolded: "" };
}

const tabOf = (state) => TABS.find(([name]) => name === state.view) ?? TABS[0];

export function showTabs(state) {
  const [view, , section] = tabOf(state);
  for (const each of document.querySelectorAll("main > section")) each.hidden = each.id !== section;
  drawTabs(state);
  const search = byId("filters").elements.q;
  search.placeholder = view === "archived" ? "Search the archive" : "Search memories";
}

function drawTabs(state) {
  show(byId("tabs"), TABS.map(([name, label]) => tab(name, label, name === tabOf(state)[0])));
}

function tab(view, label, isCurrent) {
  const properties = { "data-key": label, "aria-current": isCurrent && "page" };
  const count = view === "review" && waiting > 0 && h("span", { class: "count" }, `${waiting}`);
  return h("a", { ...properties, ...link(viewChange(view)) }, label, count);
}
