// Work before its merge: what conversations have left to do, and lines that several branches change.

import { clientName } from "./account.js";
import * as api from "./api.js";
import { code, h } from "./dom.js";
import { project } from "./state.js";
import * as words from "./words.js";

/** Asking git about the worktrees may fail, which is no reason to hide the branches. */
export async function unfinishedWork(state) {
  const section = (path, heading, draw) =>
    api.list(path, project(state)).then(
      ({ items }) => items.length > 0 && [group(`${heading} · ${items.length}`), items.map(draw)],
      (error) => [group(heading), h("p", { class: "notice" }, error.message)],
    );
  return Promise.all([
    section("hand-overs", "Left unfinished", handOver),
    section("overlaps", "Changed on several branches", overlap),
  ]);
}

const group = (text) => h("h2", { class: "group" }, text);
const time = (at) => h("time", { datetime: at, title: words.moment(at) }, words.ago(at));
const warning = (text) => h("span", { class: "badge warning" }, text);
const paths = (all) => all.length > 0 && all.map((path) => h("span", { class: "path" }, path));
const list = (items) => items.length > 0 && h("ul", {}, items);

function handOver(left) {
  const todo = ({ text, status }) =>
    h("li", { "data-status": status }, text, status === "in_progress" && " (in progress)");
  const check = ({ command, cause }) => h("li", {}, code(command), cause && ` ${cause}`);
  const rows = {
    "Last asked": left.asked,
    "To do": list(left.todos.map(todo)),
    Left: list(left.left.map((text) => h("li", {}, text))),
    "Last words": left.last_words,
    Failing: list(left.failing.map(check)),
    "Failed earlier": list(left.failed_earlier.map(check)),
    Uncommitted: paths(left.uncommitted),
    "Edits lost from": paths(left.missing),
  };
  const filled = Object.entries(rows).filter(([, value]) => value);
  return h(
    "article",
    { class: "panel work hand-over" },
    h(
      "div",
      { class: "heading" },
      h(
        "div",
        { class: "labels" },
        h("span", { class: "branch" }, left.branch),
        clientName(left.client),
        h("span", { class: "project" }, left.project),
        left.cut_off && warning(ending(left.cut_off)),
        left.running && h("span", { class: "badge plain" }, "may still be running"),
      ),
      time(left.at),
    ),
    h("h3", {}, left.task),
    h("dl", {}, filled.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])),
  );
}

function ending(cause) {
  if (cause === "interrupted") return cause;
  return `cut off by ${cause.includes("limit") ? "a usage limit" : cause}`;
}

function overlap({ path, sides, project: name }) {
  return h(
    "article",
    { class: "panel work overlap" },
    h("div", { class: "labels" }, h("h3", {}, code(path)), h("span", { class: "project" }, name)),
    h("div", { class: "sides" }, sides.map(side)),
  );
}

function side({ branch, lines, deletes, committed, at, task, commit_subject: subject }) {
  const spans = lines.map(([first, last]) => (first === last ? first : `${first}–${last}`));
  const noun = lines.length === 1 && lines[0][0] === lines[0][1] ? "line" : "lines";
  return h(
    "div",
    {},
    h(
      "div",
      { class: "labels" },
      h("span", { class: "branch" }, branch),
      h("span", {}, deletes ? "deletes it" : `${noun} ${spans.join(", ")}`),
      !committed && warning("not committed"),
      time(at),
    ),
    task && h("p", { class: "excerpt" }, h("b", {}, "Task "), task),
    subject && subject !== task && h("p", { class: "excerpt" }, h("b", {}, "Commit "), subject),
  );
}
