// Days, written as 2026-03-01. They are the browser's, wherever the server is.

export const dayOf = (date) =>
  [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => `${part}`.padStart(2, "0"))
    .join("-");

export const startOf = (day) => new Date(`${day}T00:00:00`);

/** The API's parameters for the state's days. The server names what is not a date. */
export function period({ since, until }) {
  const instant = (day, clock) => day && (new Date(`${day}T${clock}`).toJSON() ?? day);
  return { since: instant(since, "00:00:00"), until: instant(until, "23:59:59") };
}
