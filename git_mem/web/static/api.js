// Talking to the server.

const token = new URLSearchParams(location.search).get("token") ?? "";
const MOST_ITEMS = 1000;
const EXPIRED = "This link has expired. Open the URL that git mem serve printed when it restarted.";
const answers = new Map();

/** Parameters that have a value, as a query string. */
export function queryString(parameters) {
  return new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
}

async function request(method, path, parameters, fields) {
  const response = await fetch(`/api/${path}?${queryString(parameters)}`, {
    method,
    headers: { Authorization: `Bearer ${token}` },
    body: fields && JSON.stringify(fields),
  }).catch(() => {
    throw new Error("The server has stopped. Run git mem serve, and open the URL that it prints.");
  });
  if (response.status === 401) throw new Error(EXPIRED);
  const body = await response.json();
  const isRefusal = response.status === 400 || response.status === 404;
  const isConflict = response.status === 409;
  if (!response.ok) throw Object.assign(new Error(body.error), { isRefusal, isConflict });
  return body;
}

/** An answer is reused until `forgetAnswers`, so typing and moving about fetch only what is new. */
export function get(path, parameters = {}) {
  const key = `${path}?${queryString(parameters)}`;
  if (!answers.has(key)) {
    answers.set(key, request("GET", path, parameters));
    answers.get(key).catch(() => answers.delete(key));
  }
  return answers.get(key);
}

export function forgetAnswers(path) {
  for (const key of answers.keys()) if (key.startsWith(path)) answers.delete(key);
}

export const post = (path, fields, parameters = {}) => request("POST", path, parameters, fields);

/** The first `count` items of a paged route, as one page. */
export async function list(path, parameters = {}, count = Infinity) {
  const items = [];
  for (;;) {
    const limit = Math.min(count - items.length, MOST_ITEMS);
    const page = await get(path, { ...parameters, limit, offset: items.length });
    items.push(...page.items);
    if (!page.has_more || items.length >= count) return { ...page, items };
  }
}

export const openStream = () => new EventSource(`/stream?${queryString({ token })}`);
