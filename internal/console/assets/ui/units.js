import { count } from "../lib/format.js";
import { html } from "../lib/view.js";
import { Badge, Stat } from "./parts.js";

export const STATES = [
  { name: "available", label: "Available", note: "held by nothing" },
  { name: "pre", label: "Pre", note: "in carts" },
  { name: "locked", label: "Locked", note: "in unpaid orders" },
  { name: "sold", label: "Sold", note: "paid for" },
];

export function UnitsBar({ units }) {
  const label = STATES.map(({ name }) => `${count(units[name])} ${name}`).join(", ");
  return html`<div class="bar units" role="img" aria-label=${label} title=${label}>
    ${STATES.map(({ name }) => units[name] > 0 && html`<i key=${name} class=${name} style=${{ flexGrow: units[name] }} />`)}
  </div>`;
}

export const Units = ({ units }) => html`<div class="padded">
  <dl class="stats">${STATES.map(({ name, label, note }) => html`<${Stat} label=${label} tone=${name} note=${note}>${count(units[name])}<//>`)}</dl>
  <${UnitsBar} units=${units} />
</div>`;

export const Quantity = ({ value }) => html`<span class=${value < 0 ? "bad" : value ? "" : "muted"}>${count(value)}</span>`;

export const unitColumns = STATES.map(({ name, label }) => ({
  title: label,
  swatch: name,
  width: 100,
  number: true,
  cell: (units) => html`<${Quantity} value=${units[name]} />`,
}));

export function StockBadge({ product }) {
  if (product.available < Math.min(0, product.floor)) return html`<${Badge} tone="bad">short<//>`;
  if (product.sellable <= 0) return html`<${Badge} tone="bad">out<//>`;
  if (product.available < 0) return html`<${Badge} tone="warn">backorder<//>`;
  return product.available <= product.low_stock ? html`<${Badge} tone="warn">low<//>` : null;
}
