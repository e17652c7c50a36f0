// What agents have been told: at their start, and by recall while they worked.

import * as api from "./api.js";
import { card } from "./cards.js";
import { byId, code, emptyState, h, show } from "./dom.js";
import { chosenProject } from "./header.js";
import { moreButton, shownIn } from "./paging.js";
import { ALL_PROJECTS, project } from "./state.js";
import * as words from "./words.js";

const MOMENTS = new Map([
  ["prompt", "for a prompt"],
  ["read", "on reading a file"],
  ["edit", "on an edit"],
  ["failure", "after a failed command"],
]);

/** Fetches the week's recalls, and returns the function that draws them. */
export async function loadRecalled(state) {
  const hasProject = (await chosenProject(state)) !== ALL_PROJECTS;
  const [week, start] = await Promise.all([
    api.list("recalls", { ...project(state), standings: true }),
    hasProject && api.get("context/inject", { project: state.project }),
  ]);
  const byMemory = [...Map.groupBy(week.items, ({ memory }) => memory.ref).values()];
  const shown = byMemory.slice(0, shownIn(state));
  const recallCard = (recalls) =>
    card(recalls[0].memory, { dated: true, open: state.open, remark: recallSummary(recalls) });
  return () =>
    show(
      byId("recalled"),
      start && startUp(start),
      shown.length > 0 && h("h2", { class: "group" }, heading(week)),
      shown.map(recallCard),
      shown.length < byMemory.length && moreButton(state),
      !shown.length &&
        emptyState(
          `Nothing was recalled in the last ${week.days} days`,
          "Memories are recalled to an agent when its prompt, a file or an error calls for them. ",
          [code('git mem recall "A task"'), " shows what a prompt would bring."],
        ),
    );
}

function startUp({ text, tokens }) {
  const cost = h("span", { class: "muted" }, ` · ${words.count(tokens, "token")}`);
  const summary = h("summary", { "data-key": "start" }, "What an agent starts with now", cost);
  return text && h("details", { class: "panel start-up" }, summary, h("pre", {}, text));
}

function heading({ days, recalls, tokens, opened }) {
  const cost = `${words.count(recalls, "recall")} in ${words.count(tokens, "token")}`;
  return `Last ${days} days: ${cost}; ${opened.toLocaleString()} then opened in full`;
}

/** The recalls of one memory, newest first, in a sentence. */
export function recallSummary(recalls) {
  const [{ at, moment }] = recalls;
  const times = recalls.length > 1 ? `; ${recalls.length} times in all` : "";
  const opened = recalls.some((recall) => recall.opened) ? "; then opened in full" : "";
  return `Recalled ${words.ago(at)}, ${MOMENTS.get(moment) ?? moment}${times}${opened}`;
}
