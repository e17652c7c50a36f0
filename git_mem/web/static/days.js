// Days, written as 2026-03-01. They are the browser's, wherever the server is.

export const dayOf = (date) =>
  [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => `${part}`.padStart(2, "0"))
    .join("-");

export const startOf = (day) => new Date(`${day}T00:00:00`);

/** The days of `span` that are also in `limits`, either end of which may be open. */
export function within(limits, span) {
  const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text);
  return {
    since: isDay(limits.since) && limits.since > span.since ? limits.since : span.since,
    until: isDay(limits.until) && limits.until < span.until ? limits.until : span.until,
  };
}

/** The API's parameters for the state's days. The server names what is not a date. */
export function period({ since, until }) {
  const instant = (day, clock) => day && (new Date(`${day}T${clock}`).toJSON() ?? day);
  return { since: instant(since, "00:00:00"), until: instant(until, "23:59:59") };
}
