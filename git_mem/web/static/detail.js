// One memory in full, with its branch and its neighbours in time.

import { actOn, archiveButton, lineButtons, pinButtons } from "./actions.js";
import * as api from "./api.js";
import { idOf, identity, origin, staleMark } from "./cards.js";
import { byId, emptyState, h, show } from "./dom.js";
import { edit } from "./editor.js";
import { sourceList } from "./lessons.js";
import { SUMMARY_FIELDS } from "./model.js";
import { recallSummary } from "./recalled.js";
import { look, standing } from "./standing.js";
import { current, go, link, scope } from "./state.js";
import * as words from "./words.js";

const panel = byId("detail");

/** Fetches the open memory, if any, and returns the function that draws it. */
export async function loadDetail(state) {
  const content = state.open && (await contentFor(state).catch(missing));
  return () => showDetail(content);
}

export const showNoDetail = (state, why) =>
  showDetail(state.open && [header(), emptyState("This cannot be shown", why)]);

function showDetail(content) {
  panel.hidden = !content;
  show(panel, content);
}

async function contentFor(state) {
  const id = state.open;
  const [timeline, lines, recalls, history, sources] = await Promise.all([
    api.get("timeline", { ...scope(state), anchor: id, before: 4, after: 4, standings: true }),
    api.get("lines", { memory: id }),
    api.list("recalls", { memory: id }),
    api.list(`observations/${encodeURIComponent(id)}/history`),
    api.list(`observations/${encodeURIComponent(id)}/sources`),
  ]);
  const memory = timeline.items.find(({ anchor }) => anchor);
  const moments = timeline.items.toReversed().map(moment);
  const pinning = h("span", { class: "pinning" }, pinButtons(memory));
  const [line] = lines.items;
  return [
    header(identity(memory), editButton(memory), archiveButton(memory)),
    h("h2", {}, memory.title),
    h("div", { class: "labels" }, origin(memory), pinning),
    staleMark(memory),
    prose(memory),
    sources.items.length > 0 && section("It rests on", sourceList(sources.items)),
    line && branch(line),
    recalls.items.length > 0 && h("p", { class: "remark" }, recallSummary(recalls.items)),
    provenance(memory),
    history.items.map(correction),
    section("Timeline", h("ol", { class: "timeline" }, moments)),
  ];
}

function editButton(memory) {
  const id = idOf(memory);
  return h("button", { "data-key": "edit", value: id, onclick: () => actOn(id, edit) }, "Edit");
}

function missing(error) {
  if (!error.isRefusal) throw error;
  return [header(), emptyState("No such memory", "It may have been forgotten.")];
}

function header(...content) {
  const onclick = () => go({ open: "" });
  const close = { class: "quiet", "data-key": "close", "aria-label": "Close", onclick };
  return h("header", { class: "labels" }, content, h("button", close, "✕"));
}

const section = (heading, ...content) => h("section", {}, h("h3", {}, heading), content);
const paragraph = (text) => text && h("p", { class: "prose" }, text);

function prose(memory) {
  const facts = memory.facts.map((fact) => h("li", { class: "prose" }, fact));
  const parts = SUMMARY_FIELDS.filter((name) => memory[name] && memory[name] !== memory.title);
  return [
    memory.subtitle && h("p", { class: "prose subtitle" }, memory.subtitle),
    paragraph(memory.narrative),
    facts.length > 0 && section("Facts", h("ul", { class: "facts" }, facts)),
    parts.map((name) => section(words.field(name), paragraph(memory[name]))),
  ];
}

/** One edit, which unfolds to what the memory said before it. */
function correction({ uid, at, author, earlier }) {
  const rows = Object.entries(earlier).map(([name, value]) => [
    h("dt", {}, words.field(name)),
    h("dd", { class: "prose" }, [value].flat().join("\n") || "(none)"),
  ]);
  const label = `Before the edit of ${words.moment(at)} by ${author ?? "unknown"}`;
  const summary = h("summary", { "data-key": uid }, label);
  return rows.length > 0 && h("details", {}, summary, h("dl", {}, rows));
}

function branch(line) {
  return h(
    "section",
    { class: "its-line", "data-look": look(line) },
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

function filter(name, value) {
  const view = current().view === "archived" ? "archived" : "";
  return h("a", { class: "path", ...link({ view, [name]: value, open: "", shown: "" }) }, value);
}

function provenance(memory) {
  const filters = (name, values) => values.length > 0 && values.map((value) => filter(name, value));
  const rows = {
    Evidence: memory.adoption && words.evidence(memory.adoption),
    Lesson: memory.lesson && words.occasion(memory.lesson),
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
