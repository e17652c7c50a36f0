// Activity: memories by type, stacked in a bar for each day, week, month or year.

import { dayOf, within } from "./days.js";
import { h, svg } from "./dom.js";
import { current, narrow } from "./state.js";
import * as words from "./words.js";

const MOST_BARS = 120;
const MOST_LABELS = 5;
const WIDTH = 780;
const WIDEST_BAR = 36;
const HEIGHT = 100;
// For each unit: the first day of the period that is `n` periods after the one holding a date.
const PERIODS = {
  day: (d, n) => new Date(d.getFullYear(), d.getMonth(), d.getDate() + n),
  week: (d, n) => PERIODS.day(d, 7 * n - ((d.getDay() + 6) % 7)),
  month: (d, n) => new Date(d.getFullYear(), d.getMonth() + n, 1),
  year: (d, n) => new Date(d.getFullYear() + n, 0, 1),
};

/** The answer of /api/activity, as a list of counts, oldest first. */
export function countsIn(activity) {
  const counts = Object.entries(activity.types).flatMap(([type, times]) =>
    Object.entries(times).map(([seconds, count]) => ({ time: seconds * 1000, type, count })),
  );
  return counts.sort((one, other) => one.time - other.time);
}

/** Each type's total, largest first. */
export function totals(counts) {
  const sums = new Map();
  for (const { type, count } of counts) sums.set(type, (sums.get(type) ?? 0) + count);
  return new Map([...sums].sort((one, other) => other[1] - one[1]));
}

const sum = (counts) => counts.reduce((total, { count }) => total + count, 0);

/** A click on a bar narrows the feed, and so the chart, to its dates. */
export function chart(counts) {
  if (!counts.length) return null;
  const { unit, bars } = divide(counts);
  const peak = Math.max(...bars.map((bar) => sum(bar.counts)));
  const slot = WIDTH / bars.length;
  const size = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" };
  const isSparse = bars.length <= MOST_LABELS;
  const labelled = isSparse ? bars : [bars[0], bars[bars.length >> 1], bars.at(-1)];
  const total = h("b", {}, words.count(sum(counts), "memory"));
  return h(
    "figure",
    {},
    h("figcaption", {}, total, `by ${unit}, peak ${peak.toLocaleString()}`),
    svg(
      "svg",
      { ...size, role: "img", "aria-label": `Memories by ${unit} and type` },
      bars.map((bar, index) => column(bar, index * slot, slot, peak)),
    ),
    h(
      "div",
      { class: isSparse ? "axis sparse" : "axis" },
      labelled.map((bar) => h("span", {}, bar.label)),
    ),
  );
}

/** Uses the finest periods of which few enough reach from the first memory to the last. */
function divide(counts) {
  const [first, last] = [new Date(counts[0].time), new Date(counts.at(-1).time)];
  const reaches = (unit) => PERIODS[unit](first, MOST_BARS) > last;
  const unit = Object.keys(PERIODS).find(reaches) ?? "year";
  const label = labeller(unit, first, last);
  const bars = [];
  let next = 0;
  while (next < counts.length) {
    const [start, end] = [0, 1].map((step) => PERIODS[unit](first, bars.length + step));
    const from = next;
    while (counts[next]?.time < end) next += 1;
    const [since, until] = [dayOf(start), dayOf(PERIODS.day(end, -1))];
    bars.push({ since, until, label: label(start), counts: counts.slice(from, next) });
  }
  return { unit, bars };
}

function labeller(unit, ...ends) {
  const hasDay = unit === "day" || unit === "week";
  const isThisYear = ends.every((date) => date.getFullYear() === new Date().getFullYear());
  return new Intl.DateTimeFormat([], {
    day: hasDay ? "numeric" : undefined,
    month: unit === "year" ? undefined : "short",
    year: hasDay && isThisYear ? undefined : "numeric",
  }).format;
}

function column({ since, until, label, counts }, x, slot, peak) {
  const types = [...totals(counts)].sort();
  const width = Math.min(0.7 * slot, WIDEST_BAR);
  let y = HEIGHT;
  const parts = types.map(([type, count]) => {
    const height = (count / peak) * HEIGHT;
    y -= height;
    return svg("rect", { x: x + (slot - width) / 2, y, width, height, "data-type": type });
  });
  const onclick = () => narrow(within(current(), { since, until }));
  return svg(
    "g",
    { class: "bar", "data-since": since, onclick },
    svg("title", {}, [label, ...types.map(([type, count]) => `${type}: ${count}`)].join("\n")),
    svg("rect", { class: "target", x, width: slot, height: HEIGHT }),
    parts,
  );
}
