// Activity: memories by type, stacked in a bar for each day, week, month or year.

import { h, svg } from "./dom.js";
import { chosenTypes } from "./filters.js";
import { go } from "./state.js";
import * as words from "./words.js";

const FEWEST_BARS = 30;
const MOST_BARS = 60;
const BAR = 10;
const HEIGHT = 100;
const SHORT_DATE = { month: "short", day: "numeric" };
// For each unit: the first day of the period that is `n` periods after the one holding a date.
const PERIODS = {
  day: (d, n) => new Date(d.getFullYear(), d.getMonth(), d.getDate() + n),
  week: (d, n) => PERIODS.day(d, 7 * n - ((d.getDay() + 6) % 7)),
  month: (d, n) => new Date(d.getFullYear(), d.getMonth() + n, 1),
  year: (d, n) => new Date(d.getFullYear() + n, 0, 1),
};
const LABELS = {
  day: SHORT_DATE,
  week: SHORT_DATE,
  month: { month: "short", year: "numeric" },
  year: { year: "numeric" },
};

const iso = (date) =>
  [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => `${part}`.padStart(2, "0"))
    .join("-");

/** `activity` is that of /api/stats. A click on a bar narrows the feed to its dates. */
export function chart(activity, state) {
  if (!activity.length) return null;
  const { unit, bars } = divide(activity, chosenTypes(state));
  const peak = Math.max(...bars.map((bar) => bar.total));
  const total = words.count(bars.reduce((sum, bar) => sum + bar.total, 0), "memory");
  const size = { viewBox: `0 0 ${bars.length * BAR} ${HEIGHT}`, preserveAspectRatio: "none" };
  return h(
    "figure",
    {},
    h("figcaption", {}, h("b", {}, total), `by ${unit}, peak ${peak.toLocaleString()}`),
    svg(
      "svg",
      { ...size, role: "img", "aria-label": `Memories by ${unit} and type` },
      bars.map((bar, index) => column(bar, index * BAR, peak, state)),
    ),
    h(
      "div",
      { class: "axis" },
      [0, bars.length >> 1, -1].map((index) => h("span", {}, bars.at(index).label)),
    ),
  );
}

/** Sums days into the finest periods of which few enough reach from the first memory to today. */
function divide(activity, types) {
  const [first, today] = [activity[0].day, new Date()];
  const reaches = (unit, count) => iso(PERIODS[unit](today, 1 - count)) <= first;
  const unit = Object.keys(PERIODS).find((each) => reaches(each, MOST_BARS)) ?? "year";
  let length = FEWEST_BARS;
  while (length < MOST_BARS && !reaches(unit, length)) length += 1;
  const bars = Array.from({ length }, (_, index) => {
    const [start, next] = [1, 2].map((step) => PERIODS[unit](today, index - length + step));
    const [since, until] = [iso(start), iso(PERIODS.day(next, -1))];
    const days = activity.filter(({ day }) => since <= day && day <= until);
    return { since, until, label: start.toLocaleDateString([], LABELS[unit]), ...sum(days, types) };
  });
  return { unit, bars };
}

function sum(days, types) {
  const counts = new Map();
  let total = 0;
  for (const [type, count] of days.flatMap((day) => Object.entries(day.types))) {
    if (types.length && !types.includes(type)) continue;
    counts.set(type, (counts.get(type) ?? 0) + count);
    total += count;
  }
  return { counts: [...counts].sort(), total };
}

function column({ since, until, label, counts }, x, peak, state) {
  const outside = until < (state.since ?? "") || since > (state.until ?? since);
  let y = HEIGHT;
  const parts = counts.map(([type, count]) => {
    const height = (count / peak) * HEIGHT;
    y -= height;
    return svg("rect", { x: x + 1.5, y, width: BAR - 3, height, "data-type": type });
  });
  const tip = [label, ...counts.map(([type, count]) => `${type}: ${count}`)].join("\n");
  return svg(
    "g",
    { class: outside ? "bar outside" : "bar", onclick: () => go({ since, until, shown: "" }) },
    svg("title", {}, tip),
    svg("rect", { class: "target", x, width: BAR, height: HEIGHT }),
    parts,
  );
}
