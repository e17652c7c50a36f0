// Numbers, times, fields and adoptions, in words.

import { dayOf, startOf } from "./days.js";
import { EVIDENCE } from "./model.js";

const UNITS = { year: 31536000, month: 2592000, day: 86400, hour: 3600, minute: 60 };
const OCCASIONS = new Map([
  ["always", "For every start"],
  ["file", "For when its file is read"],
  ["failure", "For when that fails again"],
  ["topic", "For when its topic comes up"],
]);
const relative = new Intl.RelativeTimeFormat("en");

export function count(number, noun) {
  return `${number.toLocaleString()} ${number === 1 ? noun : `${noun.replace(/y$/, "ie")}s`}`;
}

export function ago(time) {
  const seconds = (new Date(time) - Date.now()) / 1000;
  const [unit, size] = Object.entries(UNITS).find(([, span]) => Math.abs(seconds) >= span) ?? [];
  return unit ? relative.format(Math.trunc(seconds / size), unit) : "just now";
}

export const moment = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const clock = (time) => new Date(time).toLocaleTimeString([], { timeStyle: "short" });

export function day(time) {
  const [date, yesterday] = [new Date(time), new Date()];
  yesterday.setDate(yesterday.getDate() - 1);
  if (dayOf(date) === dayOf(new Date())) return "Today";
  if (dayOf(date) === dayOf(yesterday)) return "Yesterday";
  return date.toLocaleDateString([], { dateStyle: "full" });
}

/** A day such as 2026-03-01. Anything else is left as it is. */
export function date(text) {
  const start = startOf(text);
  return start.toJSON() ? start.toLocaleDateString([], { dateStyle: "medium" }) : text;
}

export const capitalised = (text) => `${text[0].toUpperCase()}${text.slice(1)}`;

export const occasion = (lesson) => OCCASIONS.get(lesson.when);

/** The server's, less its advice for a terminal. */
export const pinWarning = (warning) => warning.split(";")[0];

/** `Next steps`, for `next_steps`. */
export const field = (name) => capitalised(name.replaceAll("_", " "));

/** `squash 3f9c2ab`, or `merge 3f9c2ab, with other-branch`. */
export function landing({ how, commit, via }) {
  return [how, commit && ` ${commit.slice(0, 7)}`, via && `, with ${via}`].filter(Boolean).join("");
}

export function evidence({ evidence: kind }) {
  return Object.hasOwn(EVIDENCE, kind) ? `${kind}: ${EVIDENCE[kind]}` : kind;
}
