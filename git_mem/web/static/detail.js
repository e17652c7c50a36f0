// One memory in full, with its branch and its neighbours in time.

import { archiveButton, lineButtons, pinButtons } from "./actions.js";
import * as api from "./api.js";
import { standing } from "./branches.js";
import { idOf, identity, origin } from "./cards.js";
import { byId, emptyState, h, show, withKey } from "./dom.js";
import { go, link, scope } from "./state.js";
import * as words from "./words.js";

const SUMMARY_PARTS = {
  request: "Request",
  investigated: "Investigated",
  learned: "Learned",
  completed: "Completed",
  next_steps: "Next steps",
};
const panel = byId("detail");
let opened;

/** Fetches the open memory, if any, and returns the function that draws it. */
export async function loadDetail(state) {
  const content = state.open && (await contentFor(state).catch(missing));
  return () => {
    panel.hidden = !content;
    show(panel, content);
    if (state.open !== opened) moveFocus(state.open);
    opened = state.open;
  };
}

function moveFocus(id) {
  if (id) {
    panel.scrollTop = 0;
    panel.focus({ preventScroll: true });
  } else if (document.activeElement === document.body || document.activeElement === panel) {
    withKey(byId("feed"), opened)?.focus();
  }
}

async function contentFor(state) {
  const [timeline, lines] = await Promise.all([
    api.get("timeline", { ...scope(state), anchor: state.open, before: 4, after: 4 }),
    api.get("lines", { memory: state.open }),
  ]);
  const memory = timeline.items.find(({ anchor }) => anchor);
  const moments = timeline.items.toReversed().map(moment);
  const [line] = lines.items;
  return [
    header(identity(memory), archiveButton(memory)),
    h("h2", {}, memory.title),
    h("div", { class: "labels" }, origin(memory), h("span", { class: "pinning" }, pinButtons(memory))),
    prose(memory),
    line && branch(line),
    provenance(memory),
    section("Timeline", h("ol", { class: "timeline" }, moments)),
  ];
}

function missing(error) {
  if (error.status !== 404 && error.status !== 400) throw error;
  return [header(), emptyState("No such memory", "It may have been forgotten.")];
}

function header(...content) {
  const close = { class: "quiet", "aria-label": "Close", onclick: () => go({ open: "" }) };
  return h("header", { class: "labels" }, content, h("button", close, "✕"));
}

const section = (heading, ...content) => h("section", {}, h("h3", {}, heading), content);
const paragraph = (text) => text && h("p", { class: "prose" }, text);

function prose(memory) {
  const facts = memory.facts.map((fact) => h("li", { class: "prose" }, fact));
  return [
    paragraph(memory.subtitle),
    paragraph(memory.narrative),
    facts.length > 0 && section("Facts", h("ul", { class: "facts" }, facts)),
    Object.entries(SUMMARY_PARTS)
      .filter(([name]) => memory[name] && memory[name] !== memory.title)
      .map(([name, heading]) => section(heading, paragraph(memory[name]))),
  ];
}

function branch(line) {
  return h(
    "section",
    { class: "its-line", "data-state": line.state },
    h(
      "div",
      { class: "about" },
      h("span", { class: "branch" }, line.branch),
      " ",
      h("span", { class: "muted whole" }, words.count(line.memories, "memory")),
      h("p", {}, standing(line)),
    ),
    h("div", { class: "buttons" }, lineButtons(line)),
  );
}

function provenance(memory) {
  const filters = (name, values) =>
    values.length > 0 &&
    values.map((value) => h("a", { class: "path", ...link({ [name]: value, open: "" }) }, value));
  const rows = {
    Evidence: memory.adoption && words.evidence(memory.adoption),
    Stale: memory.stale_reason,
    Modified: filters("file", memory.files_modified),
    Read: filters("file", memory.files_read),
    Concepts: filters("concept", memory.concepts),
    Made: [words.moment(memory.created_at), memory.author && ` by ${memory.author}`],
    Commit: memory.commit && h("span", { class: "ref" }, memory.commit.slice(0, 12)),
    Remote: memory.received_from,
    Source: `${memory.source} · about ${words.count(memory.tokens, "token")} to read`,
  };
  const filled = Object.entries(rows).filter(([, value]) => value);
  return h("dl", {}, filled.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

function moment(memory) {
  return h(
    "li",
    { "data-type": memory.type, "aria-current": memory.anchor && "true" },
    h("a", { "data-key": idOf(memory), ...link({ open: idOf(memory) }) }, memory.title),
    memory.received_from && h("span", { class: "byline" }, `by ${memory.author ?? "unknown"}`),
    h("time", { title: words.moment(memory.created_at) }, words.ago(memory.created_at)),
  );
}
