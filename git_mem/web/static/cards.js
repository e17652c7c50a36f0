// A memory as a card, and the labels that the detail shares with it.

import { h } from "./dom.js";
import { memoryStanding } from "./standing.js";
import { link } from "./state.js";
import * as words from "./words.js";

const MOST_FILES = 3;
const EXCERPT_LENGTH = 400;

/** `12` or `S12`: a reference that needs no escaping in a URL. */
export const idOf = (memory) => memory.ref.replace("#", "");

export const isRetired = (memory) => Boolean(memory.archived_at || memory.superseded_by);

export const identity = ({ type, ref }) => [
  h("span", { class: "type", "data-type": type }, type),
  h("span", { class: "ref" }, ref),
];

export function card(memory, { dated, open, extra }) {
  const files = [...new Set([...memory.files_modified, ...memory.files_read])];
  const { match, standing } = memory;
  const [id, time] = [idOf(memory), memory.created_at];
  return h(
    "article",
    {
      class: isRetired(memory) ? "panel card retired" : "panel card",
      "data-look": standing && memoryStanding(standing)[0],
      "aria-current": id === open && "true",
    },
    h(
      "div",
      { class: "heading" },
      h("div", { class: "labels" }, identity(memory), nearness(memory), origin(memory)),
      h("time", { datetime: time }, dated ? words.moment(time) : words.clock(time)),
    ),
    h(
      "h3",
      {},
      h(
        "a",
        { class: "stop", "data-key": id, "data-memory": id, ...link({ open: id }) },
        match ? marked(match.title) : memory.title,
      ),
    ),
    match?.text.join("") ? h("p", { class: "excerpt" }, marked(match.text)) : opening(memory),
    staleMark(memory),
    extra,
    h(
      "div",
      { class: "labels trail" },
      files.slice(0, MOST_FILES).map((path) => h("span", { class: "path" }, path)),
      files.length > MOST_FILES && h("span", {}, `+${files.length - MOST_FILES} more`),
      memory.lesson && h("span", {}, words.occasion(memory.lesson)),
      memory.author && h("span", { class: "author" }, memory.author),
    ),
  );
}

export const staleMark = ({ stale_reason: reason }) =>
  reason && h("p", { class: "stale" }, `Since it was written, ${reason}`);

const nearness = ({ neighbour }) =>
  neighbour && badge("plain", "neighbour, not a match", "It has none of the search's main words");

/** Where a memory was made, which never changes, and then what has become of it. */
export function origin(memory) {
  const { adoption, standing, merged_into_project: into } = memory;
  const why = adoption && `${words.landing(adoption)}\nEvidence: ${words.evidence(adoption)}`;
  return [
    memory.personal
      ? badge("plain", "personal", "Yours alone, in every project")
      : h("span", { class: "project" }, memory.project),
    memory.lesson && lessonBadge(memory),
    pinBadge(memory),
    memory.cut && badge("warning", "cut short", "Agents are not given all of it"),
    into && badge("merged", `merged → ${into}`, why),
    standing && standingBadges(standing),
    memory.edited_at && badge("plain", "edited", words.moment(memory.edited_at)),
    memory.stale && badge("warning", "stale", memory.stale_reason),
    memory.superseded_by && badge("plain", `superseded by #${memory.superseded_by}`),
    memory.archived_at && badge("plain", "archived"),
    memory.local && !memory.personal && badge("plain", "local", "Never synced"),
  ];
}

function standingBadges(standing) {
  const [look, label, title] = memoryStanding(standing);
  const isDeadEnd = standing.line.dead_end && !standing.undone;
  return [
    h("span", { class: "badge", "data-look": look, title }, label),
    isDeadEnd && deadEndBadge(),
  ];
}

export const deadEndBadge = () =>
  badge("warning", "dead end", "Agents are told of it as something that was tried and not merged");

function lessonBadge({ kind, lesson: { conversations } }) {
  const name = kind === "rule" || kind === "request" ? kind : "lesson";
  return badge("lesson", conversations > 1 ? `${name} · ${conversations} conversations` : name);
}

function pinBadge({ pinned, pinned_here: own, pinned_by: by }) {
  if (own) return badge("pinned", "pinned", "Your standing rule: every agent starts with it");
  return pinned && badge("plain", `pinned by ${by}`, "Reference data until you pin it yourself");
}

const badge = (kind, text, title) => h("span", { class: `badge ${kind}`, title }, text);

function excerpt(text, label) {
  const lead = label && h("b", {}, `${label} `);
  return text && h("p", { class: "excerpt" }, lead, text.slice(0, EXCERPT_LENGTH));
}

function opening(memory) {
  return [
    excerpt(memory.subtitle || memory.narrative || memory.facts[0]),
    excerpt(memory.learned, "Learned"),
    excerpt(memory.completed, "Completed"),
    excerpt(memory.next_steps, "Next"),
  ];
}

/** Every second piece is a word that the search matched. */
const marked = (pieces) => pieces.map((piece, index) => (index % 2 ? h("mark", {}, piece) : piece));
