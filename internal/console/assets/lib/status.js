// GET /v1/status is read in one place. It sets the clock, and its counters become the traffic charts.
import { get } from "./api.js";
import { shared } from "./view.js";

export const CHART_SECONDS = 300;
// Samples further apart than this were taken across a pause, and are not joined by a line.
const GAP_SECONDS = 20;

let skew;

/** The time by the server's clock, in milliseconds, or NaN until it is known. The browser's may be hours off. */
export const now = () => Date.now() + skew;

/** Changes once a second, for whatever shows an age or a countdown. */
export const tick = shared(0);
setInterval(() => document.hidden || tick.set(tick.get() + 1), 1000);

/** Samples of {time, orders, refusals, p50, p99}, oldest first. */
export const traffic = shared([]);

let lastSeen = new Map();

export async function loadStatus() {
  const asked = Date.now();
  const status = await get("/v1/status");
  const first = skew === undefined;
  // The server read its clock between the asking and the answer. A skew that fits those bounds is kept, so that a slow
  // answer does not set the countdowns back.
  const time = Date.parse(status.time);
  skew = Math.max(time - Date.now(), Math.min(skew ?? -Infinity, time - asked));
  if (first) tick.set(tick.get() + 1);
  sample(status);
  return status;
}

function sample(status) {
  lastSeen = new Map(status.nodes.map((node) => [node.id, withRates(node, lastSeen.get(node.id))]));
  const nodes = [...lastSeen.values()].filter((node) => node.rates);
  const time = Date.parse(status.time) / 1000;
  const samples = traffic.get().filter((old) => old.time > time - CHART_SECONDS && old.time < time);
  if (!nodes.length) return;
  if (time - samples.at(-1)?.time > GAP_SECONDS) samples.push({ time: samples.at(-1).time + 0.001 });
  const sum = (name) => nodes.reduce((total, node) => total + node.rates[name], 0);
  const worst = (name) => Math.max(...nodes.map((node) => node.traffic[name]));
  traffic.set([
    ...samples,
    { time, orders: sum("orders"), refusals: sum("refusals"), p50: worst("p50_ms"), p99: worst("p99_ms") },
  ]);
}

// A node's counters are as old as its last report, so a rate is taken between two reports, not two polls.
function withRates(node, before) {
  if (before?.started_at !== node.started_at) return node;
  const seconds = (Date.parse(node.seen_at) - Date.parse(before.seen_at)) / 1000;
  if (seconds < 0.5) return before;
  const rate = (name) => Math.max(0, node.traffic[name] - before.traffic[name]) / seconds;
  return { ...node, rates: { orders: rate("orders"), refusals: rate("refusals") } };
}
