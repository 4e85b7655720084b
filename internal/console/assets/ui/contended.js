import { count, millis } from "../lib/format.js";
import { html } from "../lib/view.js";
import { Card, Empty, ProductLink } from "./parts.js";
import { Table } from "./table.js";

/** How many products a ranking shows. */
export const RANKED = 6;

const COLUMNS = [
  { title: "Product", cell: ({ sku }) => html`<${ProductLink} sku=${sku} />` },
  { title: "Waits", width: 72, number: true, cell: ({ waits }) => count(waits) },
  { title: "Waited", width: 88, number: true, cell: ({ waited_ms }) => millis(waited_ms) },
];

export const Contended = ({
  products,
  rows = RANKED,
}) => html`<${Card} title="Most waited for" aside="lately, on all nodes" rows=${rows}>
  <${Table} label="Products most waited for" columns=${COLUMNS} rows=${products.slice(0, rows)} id=${({ sku }) => sku} edition=""
    empty=${html`<${Empty} title="Nobody has waited lately">A product shows here when requests queue for its lock.<//>`} />
<//>`;
