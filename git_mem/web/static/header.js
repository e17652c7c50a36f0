// The project switcher, the tabs and the choice of light or dark.

import * as api from "./api.js";
import { byId, h, show } from "./dom.js";
import { ALL_PROJECTS, go, href } from "./state.js";

const root = document.documentElement;

export function watchHeader() {
  byId("project").addEventListener("change", ({ target }) =>
    go({ project: target.value, open: "", line: "", shown: "" }),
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

/** Fetches the projects, and returns the function that draws the header. */
export async function loadHeader(state) {
  const { items } = await api.list("projects");
  const chosen = state.project ?? items.find((project) => project.current)?.name ?? ALL_PROJECTS;
  return () => {
    show(
      byId("project"),
      items.map(({ name }) => h("option", { value: name }, name)),
      h("option", { value: ALL_PROJECTS }, "All projects"),
    );
    byId("project").value = chosen;
    document.title = chosen === ALL_PROJECTS ? "git mem" : `${chosen} · git mem`;
    showTab("memories", { view: "" }, state.view !== "branches");
    showTab("branches", { view: "branches", open: "" }, state.view === "branches");
  };
}

function showTab(name, changes, isCurrent) {
  byId(name).hidden = !isCurrent;
  byId(`to-${name}`).href = href(changes);
  byId(`to-${name}`).ariaCurrent = isCurrent ? "page" : null;
}
