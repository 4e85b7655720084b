import { count, signed } from "../lib/format.js";
import { html, useMemo } from "../lib/view.js";
import { Chart } from "./chart.js";
import { Empty, OrderLink, Text } from "./parts.js";
import { Table } from "./table.js";
import { Time } from "./time.js";
import { STATES } from "./units.js";

// Sold only grows, and would flatten the rest.
const SERIES = STATES.filter(({ name }) => name !== "sold").map(({ name, label }) => ({ name, label, tone: name }));

/** Turns movements, newest first, into totals over time. Each knows only its own location, so the rest are carried along. */
function totals(product, movements) {
  const oldestFirst = movements.toReversed();
  const levels = new Map(product.locations.map((at) => [at.location, at]));
  for (const { location, after, change } of movements) {
    levels.set(location, Object.fromEntries(SERIES.map(({ name }) => [name, after[name] - change[name]])));
  }
  const samples = new Map();
  let latest = 0;
  for (const { time, location, after } of oldestFirst) {
    levels.set(location, after);
    latest = Math.max(latest, Date.parse(time) / 1000);
    const sums = SERIES.map(({ name }) => [name, [...levels.values()].reduce((sum, level) => sum + level[name], 0)]);
    samples.set(latest, { time: latest, ...Object.fromEntries(sums) });
  }
  return [...samples.values()];
}

export function HistoryChart({ product, movements, until }) {
  const samples = useMemo(() => {
    const samples = totals(product, movements);
    const last = samples.at(-1);
    return last ? [...samples, { ...last, time: Math.max(last.time + 1, until / 1000 || 0) }] : [];
  }, [movements]);
  return html`<${Chart} label="Units over time" series=${SERIES} samples=${samples} format=${count} steps />`;
}

const COLUMNS = [
  { title: "When", time: true, cell: ({ time }) => html`<${Time} at=${time} />` },
  {
    title: "Cause",
    stacked: "beside",
    cell: ({ cause, order, reason }) =>
      html`${cause} ${order && html`<${OrderLink} id=${order} />`} ${reason && html`<span class="muted"><${Text} value=${reason} /></span>`}`,
  },
  { title: "Location", width: 110, cell: ({ location }) => html`<${Text} value=${location} />` },
  { title: "By", width: 120, cell: ({ actor }) => html`<${Text} value=${actor} />` },
  ...STATES.map(({ name, label }) => ({
    title: label,
    swatch: name,
    width: 104,
    number: true,
    cell: ({ change, after }) =>
      html`<span class="change">${change[name] ? signed(change[name]) : ""}</span> <span class="muted after">${count(after[name])}</span>`,
  })),
];

export const HistoryTable = ({
  movements,
  edition,
}) => html`<${Table} label="History" columns=${COLUMNS} rows=${movements} edition=${edition}
  id=${(move) => JSON.stringify([move.time, move.cause, move.order, move.location, move.after])}
  empty=${html`<${Empty} title="No changes">Older history may have been pruned.<//>`} />`;
