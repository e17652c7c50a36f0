// What waits for the user, each item with the buttons and keys that settle it.

import { perform, restoring } from "./actions.js";
import * as api from "./api.js";
import { idOf, identity, origin } from "./cards.js";
import { byId, code, emptyState, h, show } from "./dom.js";
import { chosenProject } from "./header.js";
import { sourceList } from "./lessons.js";
import { moreButton, shownIn } from "./paging.js";
import { ALL_PROJECTS, current, link } from "./state.js";
import * as words from "./words.js";

/** Fetches the queue, and returns the function that draws it. */
export async function loadReview(state) {
  if ((await chosenProject(state)) === ALL_PROJECTS) {
    return () => show(byId("review"), emptyState("Choose a project", "Each has its own queue."));
  }
  const { items } = await api.list("review", { project: state.project });
  const shown = items.slice(0, shownIn(state));
  const heading = `${words.count(items.length, "item")} to settle`;
  return () =>
    show(
      byId("review"),
      items.length > 0 && h("h2", { class: "group" }, heading),
      shown.map(itemCard),
      shown.length < items.length && moreButton(state),
      !items.length &&
        emptyState(
          "Nothing waits for review",
          "Contradictions and pins whose code has changed come here, as do the lessons of ",
          [code("git mem learn"), "."],
        ),
    );
}

/** What a key does to the item that has the focus, if it is one of that item's keys. */
export function answerFor(key, target) {
  const buttons = target.closest(".item")?.querySelectorAll("button") ?? [];
  const button = [...buttons].find((each) => each.ariaKeyShortcuts === key);
  return button && (({ repeat }) => repeat || button.click());
}

function itemCard(item) {
  return h(
    "article",
    { class: "panel item stop", "data-key": item.id, "data-kind": item.kind, tabindex: 0 },
    h("h3", {}, item.heading),
    h("div", { class: "sides" }, item.memories.map(side)),
    item.reason && h("p", { class: "reason" }, item.reason),
    sourceList(item.sources),
    h("div", { class: "answers" }, item.actions.map((action) => answerButton(item, action))),
  );
}

/** The whole text is shown, since that is what the user answers for. */
function side(memory) {
  const texts = [memory.subtitle, memory.narrative, ...memory.facts].filter(Boolean);
  return h(
    "div",
    {},
    h(
      "div",
      { class: "labels" },
      identity(memory),
      origin(memory),
      h("time", { datetime: memory.created_at }, words.day(memory.created_at)),
      memory.files_modified.map((path) => h("span", { class: "path" }, path)),
    ),
    h("h4", {}, h("a", link({ open: idOf(memory) }), memory.title)),
    texts.map((text) => h("p", { class: "prose muted" }, text)),
  );
}

const archivedIn = ({ memories }) => memories.filter((memory) => memory.archived_at);

function answerButton(item, { name, key, label }) {
  function onclick({ detail: clicks, currentTarget: clicked }) {
    // A double click's second half would land on the next item.
    if (clicks > 1) return;
    // The focus then passes to the next item, and not to one of its answers.
    clicked.closest(".item").focus({ preventScroll: true });
    perform({
      path: `review/${item.id}/${name}`,
      parameters: { project: current().project },
      waiting: "Settling it",
      outcome: ({ outcome }) => outcome.replace(/;.*/, "."), // what follows is for a terminal
      undo: (settled) => archivedIn(settled).length > 0 && restoring(archivedIn(settled)),
    });
  }
  return h("button", { "aria-keyshortcuts": key, onclick }, h("kbd", {}, key), label);
}
