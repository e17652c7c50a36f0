// Each line, drawn as it leaves the trunk and as it ends: open, landed or abandoned.

import { lineButtons } from "./actions.js";
import * as api from "./api.js";
import { byId, code, emptyState, h, show, svg } from "./dom.js";
import { NO_FILTERS, link, scope } from "./state.js";
import * as words from "./words.js";

const STATES = ["open", "probably landed", "landed", "abandoned"];
const MOST_DOTS = 5;
const FORK = "M14 70C14 52 24 46 42 46H104";
const RETURN = "M104 46C128 46 128 18 104 18H14";

/** Fetches the lines, and returns the function that draws them. */
export async function loadBranches(state) {
  const { items } = await api.list("lines", scope(state));
  const manyProjects = items.some((line) => line.project !== items[0].project);
  const groups = STATES.map((name) => [name, items.filter((line) => line.state === name)]);
  return () =>
    show(
      byId("branches"),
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
    h("h2", { class: "group" }, `${name[0].toUpperCase()}${name.slice(1)} · ${lines.length}`),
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
    { class: "line", "data-state": line.state },
    drawing(line),
    h(
      "div",
      { class: "about" },
      h("a", { class: "stop branch", "data-key": `line ${line.id}`, ...itsMemories }, name),
      h("p", {}, standing(line)),
      h("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    ),
    h("div", { class: "buttons" }, lineButtons(line)),
  );
}

/** What has become of a line, in a sentence. */
export function standing(line) {
  const { state, adoption, trunk, undone, share_on_trunk: share, gone_at: gone } = line;
  const target = trunk ?? "the trunk";
  if (state === "landed" && adoption) {
    const how = h("b", { title: words.evidence(adoption) }, words.landing(adoption));
    const verb = adoption.how === "manual" ? "Adopted" : `Landed on ${target}`;
    return [`${verb} ${words.ago(adoption.at)}: `, how];
  }
  if (undone) return `Its work is on ${target}, but you undid the adoption`;
  if (line.landed_in) return `Landed in ${line.landed_in}, and joins ${target} when that does`;
  if (line.partly_landed) return `Partly landed: merged into ${target} without its last commits`;
  if (state === "probably landed") {
    return `${Math.round(share * 100)}% of what it adds is on ${target}; adopt it if it has landed`;
  }
  if (state === "abandoned") return `Deleted ${words.ago(gone)} without landing`;
  return state === "landed" ? `Landed on ${target}` : `Not on ${target} yet`;
}

// Time runs up the trunk, as in `git log --graph`. Each dot on the line is a memory.
function drawing(line) {
  const dots = Math.min(line.memories, MOST_DOTS);
  const x = (index) => 68 + (index - (dots - 1) / 2) * 12;
  return svg(
    "svg",
    { viewBox: "0 0 130 80", role: "img", "aria-label": line.state },
    svg("path", { d: FORK }),
    svg("circle", { class: "fork", cx: 14, cy: 70, r: 3.5 }),
    Array.from({ length: dots }, (_, index) => svg("circle", { cx: x(index), cy: 46, r: 3.5 })),
    ending(line),
  );
}

function ending({ state, adoption }) {
  const ring = (cx, cy) => svg("circle", { class: "ring", cx, cy, r: 5 });
  if (state === "open") return ring(109, 46);
  if (state === "abandoned") return svg("path", { d: "M108 41l10 10m0-10l-10 10" });
  if (state !== "landed") return [svg("path", { class: "dashed", d: RETURN }), ring(14, 18)];
  return [
    svg("path", { d: RETURN }),
    adoption?.how === "squash"
      ? svg("rect", { x: 8.5, y: 12.5, width: 11, height: 11, rx: 2 })
      : svg("circle", { cx: 14, cy: 18, r: 5.5 }),
    svg("text", { x: 66, y: 12 }, adoption?.how),
  ];
}
