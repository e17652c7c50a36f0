// What agents have been told: what the next one starts with, and each conversation of the week.

import { account, backLink, whereabouts } from "./account.js";
import * as api from "./api.js";
import { byId, code, emptyState, h, show } from "./dom.js";
import { chosenProject } from "./header.js";
import { moreButton, shownIn } from "./paging.js";
import { ALL_PROJECTS, link, project } from "./state.js";
import { foldedText } from "./told.js";
import * as words from "./words.js";

const MOMENTS = new Map([
  ["prompt", "for a prompt"],
  ["read", "on reading a file"],
  ["edit", "on an edit"],
  ["failure", "after a failed command"],
]);

/** Fetches the conversations, or the chosen one, and returns the function that draws that. */
export async function loadRecalled(state) {
  const content = await (state.conversation ? oneConversation(state) : everyConversation(state));
  return () => show(byId("recalled"), content);
}

async function oneConversation(state) {
  try {
    const path = `conversations/${encodeURIComponent(state.conversation)}`;
    return account(await api.get(path, project(state)), state);
  } catch (error) {
    if (!error.isRefusal) throw error;
    return [backLink(), emptyState("This cannot be shown", error.message)];
  }
}

async function everyConversation(state) {
  const hasProject = (await chosenProject(state)) !== ALL_PROJECTS;
  const [page, week, start] = await Promise.all([
    api.list("conversations", project(state), shownIn(state)),
    api.get("recalls", { ...project(state), limit: 1 }),
    hasProject && api.get("context/inject", { project: state.project }),
  ]);
  return [
    start && startUp(start, state),
    page.items.length > 0 && heading(week),
    page.items.map(conversationCard),
    page.has_more && moreButton(state),
    !page.items.length &&
      emptyState(
        `No agent was told anything in the last ${week.days} days`,
        "Memories are recalled to an agent when its prompt, a file or an error calls for them. ",
        [code('git mem recall "A task"'), " shows what a prompt would bring."],
      ),
  ];
}

function startUp(start, state) {
  const label = `What an agent starts with now${start.branch ? ` on ${start.branch}` : ""}`;
  return h("div", { class: "panel start-up" }, foldedText(label, start, state, { key: "now" }));
}

function heading({ days, recalls, tokens, opened }) {
  const cost = `${words.count(recalls, "recall")} took ${words.count(tokens, "token")}`;
  const use = recalls > 0 && ` · ${cost}, and ${opened.toLocaleString()} led to a full read`;
  const name = `Conversations of the last ${days} days`;
  return h("h2", { class: "group" }, name, h("span", {}, use));
}

function conversationCard(conversation) {
  const { id, prompt, kinds, tokens, last_at: at } = conversation;
  const itsAccount = link({ view: "recalled", conversation: id, unfolded: "", open: "" });
  const name = prompt || h("span", { class: "muted" }, "No prompt is kept");
  const told = [...Map.groupBy(kinds, (kind) => kind || "note")].map(([kind, all]) =>
    all.length > 1 ? `${kind} ×${all.length}` : kind,
  );
  return h(
    "article",
    { class: "panel card" },
    h(
      "div",
      { class: "heading" },
      h("div", { class: "labels" }, whereabouts(conversation)),
      h("time", { datetime: at, title: words.moment(at) }, words.ago(at)),
    ),
    h("h3", {}, h("a", { class: "stop", "data-key": id, ...itsAccount }, name)),
    h("p", { class: "excerpt" }, `${words.count(tokens, "token")}: ${told.join(", ")}`),
  );
}

/** The recalls of one memory, newest first, in a sentence. */
export function recallSummary(recalls) {
  const [{ at, moment }] = recalls;
  const times = recalls.length > 1 ? `; ${recalls.length} times in all` : "";
  const opened = recalls.some((recall) => recall.opened) ? "; then opened in full" : "";
  return `Recalled ${words.ago(at)}, ${MOMENTS.get(moment) ?? moment}${times}${opened}`;
}
