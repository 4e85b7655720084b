import { shared } from "./view.js";

const KEY_ITEM = "stocklock.key";
// Well over the 5 s that a write waits for a locked product by default.
const TIMEOUT_MS = 30_000;

/** The caller as GET /v1/me describes it: undefined until that is known, and null when a key is needed. */
export const identity = shared(undefined);

const ROLES = ["read", "shop", "admin"];
export const may = (role) => ROLES.indexOf(identity.get()?.role) >= ROLES.indexOf(role);

export const savedKey = () => sessionStorage.getItem(KEY_ITEM) ?? localStorage.getItem(KEY_ITEM);

export async function signIn(key, keep) {
  const caller = await call("GET", "/v1/me", { key });
  (keep ? localStorage : sessionStorage).setItem(KEY_ITEM, key);
  identity.set(caller);
}

export function signOut() {
  sessionStorage.removeItem(KEY_ITEM);
  localStorage.removeItem(KEY_ITEM);
  identity.set(null);
}

/** An RFC 9457 problem. Its status is 0 if there was no answer. */
export class Problem extends Error {
  constructor(fields) {
    super(fields.detail);
    Object.assign(this, fields);
  }
}

/** Whether the server refused the request itself, so that asking again would not help. */
export const isRefusal = (error) => error.status >= 400 && error.status < 500;

export function queryString(fields = {}) {
  const text = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value)));
  return text && `?${text}`;
}

// Browsers resolve "." and ".." in a path, even percent-encoded.
const isDots = (text) => text === "." || text === "..";

/** A SKU as a path segment. The server ignores spaces around a SKU, so one keeps dots from being resolved. */
export const skuSegment = (sku) => encodeURIComponent(isDots(sku) ? `${sku} ` : sku);

export function idSegment(id) {
  if (isDots(id)) throw new Problem({ status: 400, detail: `A browser cannot ask for the id “${id}”. Use the command line.` });
  return encodeURIComponent(id);
}

// crypto.randomUUID is missing on plain HTTP, except on loopback.
export const newID = () => `console-${crypto.getRandomValues(new BigUint64Array(2)).reduce((id, n) => id + n.toString(36), "")}`;

/** Sends one request, and returns its successful Response or throws a Problem. */
export async function send(method, path, options = {}) {
  const { query, body, file, accept, id, token, key = savedKey(), signal = AbortSignal.timeout(TIMEOUT_MS) } = options;
  const headers = new Headers();
  // A header is bytes, so the key goes as its UTF-8.
  if (key) headers.set("Authorization", `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}`);
  if (body) headers.set("Content-Type", "application/json");
  if (accept) headers.set("Accept", accept);
  if (id) headers.set("Idempotency-Key", id);
  if (token) headers.set("Lock-Token", token);

  let response;
  try {
    response = await fetch(path + queryString(query), {
      method,
      headers,
      signal,
      cache: "no-store",
      body: file ?? JSON.stringify(body),
    });
  } catch {
    const advice = method === "GET" ? "" : " The change may have been made. Sending it again from here is safe.";
    throw new Problem({ status: 0, detail: `The server did not answer.${advice}` });
  }
  if (response.ok) return response;
  if (response.status === 401 && key === savedKey()) signOut();
  const problem = await response.json().catch(() => null);
  throw new Problem({ detail: `The server answered ${response.status}.`, ...problem, status: response.status });
}

export async function call(method, path, options) {
  const response = await send(method, path, options);
  return response.status === 204 ? null : response.json();
}

export const get = (path, query) => call("GET", path, { query });

/** Yields each line of an NDJSON answer as it arrives. */
export async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line) yield JSON.parse(line);
  }
}

/** Saves an answer as a file. A plain link could not carry the key. */
export async function download(path, query, name) {
  const response = await send("GET", path, { query, signal: null });
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIMEOUT_MS);
}
