// What has become of a branch: in a word, which also styles it, and in a sentence.

import { h } from "./dom.js";
import * as words from "./words.js";

export const LOOKS = [
  "open",
  "probably landed",
  "partly landed",
  "landed elsewhere",
  "undone",
  "landed",
  "reverted",
  "kept elsewhere",
  "deleted",
  "abandoned",
];

export function look(line) {
  if (line.state === "landed") return "landed";
  if (line.undone) return "undone";
  if (line.landed_in) return "landed elsewhere";
  return line.kept_in ? "kept elsewhere" : line.standing;
}

export function standing(line) {
  const trunk = line.trunk ?? "the trunk";
  switch (look(line)) {
    case "landed":
      return landing(line, trunk);
    case "undone":
      return `Its work is on ${trunk}, but you undid the adoption`;
    case "landed elsewhere":
      return `Landed in ${line.landed_in}, and joins ${trunk} when that does`;
    case "partly landed":
      return `Partly landed: merged into ${trunk} without its last commits`;
    case "probably landed": {
      const share = Math.round(line.share_on_trunk * 100);
      return `${share}% of what it adds is on ${trunk}; adopt it if it has landed`;
    }
    case "reverted":
      return `Merged, and then reverted by ${line.reverted_by.slice(0, 7)}`;
    case "kept elsewhere":
      return `Deleted ${words.ago(line.gone_at)}; its commits are kept in ${line.kept_in}`;
    case "deleted":
      return `Deleted ${words.ago(line.gone_at)}; whether it was merged is not known`;
    case "abandoned":
      return `Deleted ${words.ago(line.gone_at)}, and ${trunk} has no trace of its work`;
    default:
      if (line.dead_end) return "It changed no code, and is no longer checked out";
      if (line.adopted) return `Its newer work has yet to be seen on ${trunk}`;
      return `Yet to be seen on ${trunk}`;
  }
}

/** Without the merge's own time, all that is known is when git mem learned of it. */
function landing({ adoption, landed_at: merged }, trunk) {
  if (!adoption) return `Landed on ${trunk}`;
  const how = h("b", { title: words.evidence(adoption) }, words.landing(adoption));
  const when = (time) => h("time", { datetime: time, title: words.moment(time) }, words.ago(time));
  if (adoption.how === "manual") return ["Adopted ", when(adoption.at), ": ", how];
  if (merged) return [`Landed on ${trunk} `, when(merged), ": ", how];
  return [`Landed on ${trunk}, noticed `, when(adoption.at), ": ", how];
}

/** The look, the label and the explanation for a memory that has not been adopted. */
export function memoryStanding({ line, undone }) {
  if (undone) return ["undone", "adoption undone", standing({ ...line, state: "open", standing: "open" })];
  const its = look(line);
  if (its === "landed" || its === "undone") {
    return ["open", "not adopted", "The branch landed, but this memory was not adopted with it"];
  }
  const labels = {
    open: "on branch",
    "landed elsewhere": line.standing,
    "kept elsewhere": line.standing,
    deleted: "branch deleted",
  };
  return [its, labels[its] ?? its, standing(line)];
}
