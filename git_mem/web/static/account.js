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

// Why each kind of text is given. A row that tells a memory also has its own reason.
const PURPOSES = new Map([
  ["hand-over", "work was under way, and this agent did not know how it stood"],
  ["overlap", "another open branch changes the same lines"],
  ["landing", "a branch landed in files that it had used"],
  ["neighbour's failure", "another branch has met the same failure"],
  ["new note", "written while this conversation ran"],
  ["new pin", "pinned or changed while this conversation ran"],
  ["withdrawn pin", "a rule that it had been given was taken back"],
  ["nudge", "it may just have learned something"],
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
    events.map((event, index) => [
      turn(event, events[index - 1]),
      occasion(event, events[index - 1], index, state),
    ]),
    events.length === 1 && events[0].moment === "start" && [
      !events[0].prompt && conversation.prompt && prompt(conversation.prompt),
      h("p", { class: "note" }, "It has been told nothing since its start."),
    ],
  ];
}

export function backLink() {
  const back = link({ view: "recalled", conversation: "", unfolded: "", open: "" });
  return h("a", { class: "back", "data-key": "back", ...back }, "← All conversations");
}

/** The prompt above a turn's first event. Without it, the event would seem the earlier turn's. */
function turn({ prompt: text, moment }, before) {
  const isNew = moment === "prompt" || text !== (before?.prompt ?? "");
  const isBetweenTurns = !text && (moment === "start" || moment === "compaction");
  return isNew && !isBetweenTurns && prompt(text);
}

const prompt = (text) =>
  h("blockquote", { class: text ? "prompt prose" : "prompt muted" }, text || "It is not kept.");

function title({ moment, subagent }, before) {
  if (moment === "start" && before && !subagent) return "On resuming";
  return MOMENTS.get(moment) ?? "After a step";
}

function occasion(event, before, index, state) {
  const { at, moment, files, command, error } = event;
  const hasMoved = before && before.branch !== event.branch;
  const isNewDay = before && words.day(before.at) !== words.day(at);
  const when = isNewDay ? words.moment(at) : words.clock(at);
  return h(
    "article",
    { class: "panel occasion", "data-moment": moment },
    h(
      "div",
      { class: "heading" },
      h(
        "div",
        { class: "labels" },
        h("h3", {}, title(event, before)),
        !command && files.map((path) => h("span", { class: "path" }, path)),
        event.subagent && h("span", { class: "badge plain" }, "subagent"),
        hasMoved && h("span", { class: "badge merged" }, event.branch || "detached HEAD"),
      ),
      h("time", { datetime: at, title: words.moment(at) }, when),
    ),
    command && h("pre", { class: "failure" }, `$ ${command}\n`, h("span", {}, error)),
    event.told.map((told, place) => text(told, event, state, { key: `${index}-${place}`, at })),
  );
}

function text(told, event, state, place) {
  if (!told.rows.length) return h("p", { class: "muted" }, "Erased, when a memory was forgotten.");
  if (told.kind === "start-up") return foldedText("The start-up text", told, state, place);
  const isAllThatWasTold = told.kind === "recall" && event.told.length === 1;
  return [told.kind && !isAllThatWasTold && label(told), toldText(told, state, place)];
}

function label({ kind }) {
  const purpose = PURPOSES.get(kind);
  return h("h4", {}, words.capitalised(kind), purpose && h("span", {}, ` · ${purpose}`));
}
