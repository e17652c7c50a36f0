// One conversation's account: each of its prompts, and what it was told from then on.

import { h } from "./dom.js";
import { CLIENTS } from "./model.js";
import { link } from "./state.js";
import { foldedText, toldText } from "./told.js";
import * as words from "./words.js";

const MOMENTS = new Map([
  ["start", "At its start"],
  ["compaction", "After compaction"],
  ["prompt", "At this prompt"],
  ["read", "On reading"],
  ["edit", "On editing"],
  ["failure", "After a failure"],
]);

export const clientName = (name) =>
  h("span", { class: "client" }, Object.hasOwn(CLIENTS, name) ? CLIENTS[name] : name);

/** Who it was, and where. */
export function whereabouts({ client, project, branches }) {
  return [
    clientName(client),
    h("span", { class: "project" }, project),
    branches.map((branch) => h("span", { class: "badge merged" }, branch)),
  ];
}

export function account(conversation, state) {
  const { events, first_at: began, session, tokens } = conversation;
  const facts = `Begun ${words.moment(began)} · told ${words.count(tokens, "token")}`;
  return [
    backLink(),
    h(
      "header",
      { class: "panel account" },
      h("div", { class: "labels" }, whereabouts(conversation)),
      h("p", { class: "muted" }, facts, " · ", h("span", { class: "ref" }, session)),
    ),
    events.map((event, index) => {
      const before = events[index - 1];
      const isNewTurn = event.moment === "prompt" || event.prompt !== before?.prompt;
      const hasMoved = Boolean(before) && before.branch !== event.branch;
      return [isNewTurn && prompt(event), occasion(event, index, hasMoved, state)];
    }),
    events.every(({ moment }) => moment === "start") && [
      prompt(conversation),
      h("p", { class: "note" }, "It has been told nothing since its start."),
    ],
  ];
}

export function backLink() {
  const back = link({ view: "recalled", conversation: "", unfolded: "", open: "" });
  return h("a", { class: "back", "data-key": "back", ...back }, "← All conversations");
}

function prompt({ prompt: text, moment }) {
  if (text) return h("blockquote", { class: "prompt prose" }, text);
  const gone = "A prompt that is no longer kept";
  return moment === "prompt" && h("blockquote", { class: "prompt muted" }, gone);
}

function occasion(event, index, hasMoved, state) {
  const { at, moment, files, command, error } = event;
  return h(
    "article",
    { class: "panel occasion", "data-moment": moment },
    h(
      "div",
      { class: "heading" },
      h(
        "div",
        { class: "labels" },
        h("h3", {}, MOMENTS.get(moment) ?? "After a step"),
        !command && files.map((path) => h("span", { class: "path" }, path)),
        event.subagent && h("span", { class: "badge plain" }, "subagent"),
        hasMoved && h("span", { class: "badge merged" }, event.branch || "detached HEAD"),
      ),
      h("time", { datetime: at, title: words.moment(at) }, words.clock(at)),
    ),
    command && h("pre", { class: "failure" }, `$ ${command}\n`, h("span", {}, error)),
    event.told.map((told, place) => text(told, state, { key: `${index}-${place}`, at })),
  );
}

function text(told, state, place) {
  if (!told.rows.length) return h("p", { class: "muted" }, "Erased, when a memory was forgotten.");
  if (told.kind === "start-up") return foldedText("The start-up text", told, state, place);
  const hasLabel = told.kind && told.kind !== "recall";
  return [
    hasLabel && h("h4", {}, words.capitalised(told.kind)),
    toldText(told, state, place),
  ];
}
