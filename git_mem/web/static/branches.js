// Each line, drawn as it leaves the trunk and as it ends.

import { lineButtons } from "./actions.js";
import * as api from "./api.js";
import { deadEndBadge } from "./cards.js";
import { byId, code, emptyState, h, show, svg } from "./dom.js";
import { LOOKS, look, standing } from "./standing.js";
import { NO_FILTERS, link, scope } from "./state.js";
import { unfinishedWork } from "./unfinished.js";
import * as words from "./words.js";

const MOST_DOTS = 5;
const FORK = "M14 70C14 52 24 46 42 46H104";
const RETURN = "M104 46C128 46 128 18 104 18H14";
const EARLY_RETURN = "M50 46C74 46 74 18 50 18H14";
const TO_ANOTHER = "M104 46C114 46 118 38 118 28M118 6V74";
const cross = (x, y) => `M${x - 5} ${y - 5}l10 10m0-10l-10 10`;

/** Fetches the lines, and returns the function that draws them. */
export async function loadBranches(state) {
  const [{ items }, unfinished] = await Promise.all([
    api.list("lines", scope(state)),
    unfinishedWork(state),
  ]);
  const manyProjects = items.some((line) => line.project !== items[0].project);
  const groups = LOOKS.map((name) => [name, items.filter((line) => look(line) === name)]);
  return () =>
    show(
      byId("branches"),
      unfinished,
      groups.map(([name, lines]) => lines.length > 0 && group(name, lines, manyProjects)),
      !items.length &&
        emptyState(
          "No branch has memories yet",
          ["Run ", code("git mem add"), " or commit on a branch. What is learned there stays "],
          "with the branch, and joins the project when the work is merged.",
        ),
    );
}

function group(name, lines, manyProjects) {
  return [
    h("h2", { class: "group" }, `${words.capitalised(name)} · ${lines.length}`),
    h("ul", { class: "panel lines" }, lines.map((line) => row(line, manyProjects))),
  ];
}

function row(line, manyProjects) {
  const itsMemories = link({ ...NO_FILTERS, view: "", line: line.id, branch: line.branch });
  const name = manyProjects ? `${line.project}/${line.branch}` : line.branch;
  const facts = [
    words.count(line.memories, "memory"),
    line.adopted > 0 && line.adopted < line.memories && `${line.adopted} adopted`,
    line.undone > 0 && `${line.undone} held back by undo`,
    `begun ${words.ago(line.created_at)}`,
  ];
  return h(
    "li",
    { class: "line", "data-look": look(line) },
    drawing(line),
    h(
      "div",
      { class: "about" },
      h("a", { class: "stop branch", "data-key": `line ${line.id}`, ...itsMemories }, name),
      line.dead_end && [" ", deadEndBadge()],
      h("p", {}, standing(line)),
      h("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    ),
    h("div", { class: "buttons" }, lineButtons(line)),
  );
}

// Time runs up the trunk, as in `git log --graph`. Each dot on the line is a memory.
function drawing(line) {
  const dots = Math.min(line.memories, MOST_DOTS);
  const x = (index) => 68 + (index - (dots - 1) / 2) * 12;
  return svg(
    "svg",
    { viewBox: "0 0 130 80", role: "img", "aria-label": look(line) },
    svg("path", { d: FORK }),
    svg("circle", { class: "fork", cx: 14, cy: 70, r: 3.5 }),
    Array.from({ length: dots }, (_, index) => svg("circle", { cx: x(index), cy: 46, r: 3.5 })),
    ending(line),
  );
}

function ending(line) {
  const ring = (cx, cy) => svg("circle", { class: "ring", cx, cy, r: 5 });
  const path = (d, style) => svg("path", { class: style, d });
  const caption = (text) => svg("text", { x: 70, y: 12 }, text);
  switch (look(line)) {
    case "landed":
      return [path(RETURN), landingMark(line.adoption?.how), caption(line.adoption?.how)];
    case "probably landed":
      return [path(RETURN, "dashed"), ring(14, 18)];
    case "partly landed":
      return [path(EARLY_RETURN), landingMark(), ring(109, 46)];
    case "landed elsewhere":
    case "kept elsewhere":
      return [path(TO_ANOTHER), svg("circle", { cx: 118, cy: 22, r: 5.5 })];
    case "undone":
    case "reverted":
      return [path(RETURN, "faint"), ring(14, 18), path(cross(66, 18))];
    case "deleted":
      return [];
    case "abandoned":
      return path(cross(113, 46));
    default:
      return ring(109, 46);
  }
}

function landingMark(how) {
  if (how === "squash") return svg("rect", { x: 8.5, y: 12.5, width: 11, height: 11, rx: 2 });
  return svg("circle", { cx: 14, cy: 18, r: 5.5 });
}
