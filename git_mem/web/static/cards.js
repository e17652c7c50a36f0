// A memory as a card, and the labels that the detail shares with it.

import { h } from "./dom.js";
import { link } from "./state.js";
import * as words from "./words.js";

const MOST_FILES = 3;
const EXCERPT_LENGTH = 400;

/** `12` or `S12`: a reference that needs no escaping in a URL. */
export const idOf = (memory) => memory.ref.replace("#", "");

export const identity = ({ type, ref }) => [
  h("span", { class: "type", "data-type": type }, type),
  h("span", { class: "ref" }, ref),
];

export function card(memory, { dated, open }) {
  const files = [...new Set([...memory.files_modified, ...memory.files_read])];
  const retired = memory.archived_at || memory.superseded_by;
  const time = memory.created_at;
  return h(
    "article",
    {
      class: retired ? "panel card retired" : "panel card",
      "aria-current": idOf(memory) === open && "true",
    },
    h(
      "div",
      { class: "heading" },
      h("div", { class: "labels" }, identity(memory), origin(memory)),
      h("time", { datetime: time }, dated ? words.moment(time) : words.clock(time)),
    ),
    h(
      "h3",
      {},
      h(
        "a",
        { class: "stop", "data-key": idOf(memory), ...link({ open: idOf(memory) }) },
        memory.title,
      ),
    ),
    excerpt(memory.subtitle || memory.narrative || memory.facts[0]),
    memory.type === "summary" && digest(memory),
    h(
      "div",
      { class: "labels trail" },
      files.slice(0, MOST_FILES).map((path) => h("span", { class: "path" }, path)),
      files.length > MOST_FILES && h("span", {}, `+${files.length - MOST_FILES} more`),
      memory.author && h("span", { class: "author" }, memory.author),
    ),
  );
}

/** Where a memory was made, which never changes, and then what has become of it. */
export function origin(memory) {
  const { adoption, merged_into_project: into } = memory;
  const why = adoption && `${words.landing(adoption)}\nEvidence: ${words.evidence(adoption)}`;
  const isOnBranch = !into && memory.branch && memory.project.includes("/");
  return [
    h("span", { class: "project" }, memory.project),
    pinBadge(memory),
    into && badge("merged", `merged → ${into}`, why),
    isOnBranch && badge("on-branch", "on branch", "Joins the project when its work lands"),
    memory.stale && badge("warning", "stale", memory.stale_reason),
    memory.superseded_by && badge("plain", `superseded by #${memory.superseded_by}`),
    memory.archived_at && badge("plain", "archived"),
    memory.local && badge("plain", "local", "Never synced"),
  ];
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

function digest(summary) {
  return [
    excerpt(summary.learned, "Learned"),
    excerpt(summary.completed, "Completed"),
    excerpt(summary.next_steps, "Next"),
  ];
}
