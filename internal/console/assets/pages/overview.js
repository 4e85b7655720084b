import { call, get } from "../lib/api.js";
import { count, decimal, millis, plural } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { link } from "../lib/route.js";
import { CHART_SECONDS, traffic } from "../lib/status.js";
import { html } from "../lib/view.js";
import { Chart } from "../ui/chart.js";
import { Contended, RANKED } from "../ui/contended.js";
import { ask } from "../ui/dialog.js";
import { Action, Badge, Card, Empty, Heading, Loaded, Meter, ProductLink, Text } from "../ui/parts.js";
import { Table } from "../ui/table.js";
import { Age } from "../ui/time.js";
import { Quantity, StockBadge, Units } from "../ui/units.js";

// The API lists low products by SKU, so the lowest are picked from this many of them.
const LOW_SAMPLE = 200;

const CHARTS = [
  { title: "Orders a second", format: decimal, series: [{ name: "orders", label: "Accepted", tone: "available" }] },
  { title: "Refusals a second", format: decimal, series: [{ name: "refusals", label: "Refused", tone: "refused" }] },
  {
    title: "Latency",
    logarithmic: true,
    format: millis,
    series: [
      { name: "p50", label: "Median", tone: "pre" },
      { name: "p99", label: "p99", tone: "locked" },
    ],
  },
];

function Traffic() {
  const samples = traffic.use();
  return html`<div class="columns three">
    ${CHARTS.map(({ title, ...chart }) => html`<${Card} title=${title}><${Chart} label=${title} samples=${samples} seconds=${CHART_SECONDS} ...${chart} /><//>`)}
  </div>`;
}

function Hottest({ products }) {
  const columns = [
    { title: "Product", cell: ({ sku }) => html`<${ProductLink} sku=${sku} />` },
    { title: "", width: 84, cell: ({ units }) => html`<${Meter} value=${units} of=${products[0]?.units} tone="available" />` },
    { title: "Units", width: 76, number: true, cell: ({ units }) => count(units) },
  ];
  return html`<${Card} title="Hottest" aside="ordered lately" rows=${RANKED}>
    <${Table} label="Hottest products" columns=${columns} rows=${products.slice(0, RANKED)} id=${({ sku }) => sku} edition=""
      empty=${html`<${Empty} title="No orders lately">The products that buyers take most show here.<//>`} />
  <//>`;
}

const LOW_COLUMNS = [
  {
    title: "Product",
    cell: (product) => html`<div class="inline"><${ProductLink} sku=${product.sku} /><${StockBadge} product=${product} /></div>`,
  },
  { title: "Available", width: 90, number: true, cell: ({ available }) => html`<${Quantity} value=${available} />` },
];

function Lowest({ low }) {
  const aside = html`<a href=${link("stock", { low: "true" })}>${low.data?.next ? `of the first ${LOW_SAMPLE}; see all` : "see all"}</a>`;
  return html`<${Card} title="Lowest" aside=${aside} rows=${RANKED}>
    <${Loaded} live=${low}>${({
      items,
    }) => html`<${Table} label="Lowest products" columns=${LOW_COLUMNS} id=${({ sku }) => sku} edition=${low.edition}
      rows=${items.toSorted((a, b) => a.available - b.available).slice(0, RANKED)}
      empty=${html`<${Empty} title="Nothing is low">A product shows here once it falls to its low-stock threshold.<//>`} />`}<//>
  <//>`;
}

const STORE_COLUMNS = [
  { title: "Store", cell: ({ name, kind }) => html`${name} <span class="muted">${kind}</span>` },
  {
    title: "Health",
    width: 90,
    cell: ({ healthy }) => html`<${Badge} tone=${healthy ? "good" : "bad"}>${healthy ? "healthy" : "down"}<//>`,
  },
  { title: "Answers in", width: 96, number: true, cell: ({ healthy, latency_ms }) => (healthy ? millis(latency_ms) : "–") },
];

function Health({ status }) {
  const nodeColumns = [
    {
      title: "Node",
      cell: ({ id }) =>
        html`<div class="inline"><i class="dot good" /><${Text} value=${id} />${id === status.node && status.nodes.length > 1 && html`<${Badge}>this one<//>`}</div>`,
    },
    { title: "Address", width: 140, cell: ({ address }) => html`<${Text} value=${address} />` },
    { title: "Version", width: 100, cell: ({ version }) => html`<${Text} value=${version} />` },
    { title: "Up for", width: 84, number: true, cell: ({ started_at }) => html`<${Age} since=${started_at} />` },
    { title: "Orders", width: 96, number: true, cell: ({ traffic }) => count(traffic.orders) },
    { title: "p99", width: 88, number: true, cell: ({ traffic }) => millis(traffic.p99_ms) },
  ];
  return html`<div class="columns wide-left">
    <${Card} title="Nodes" aside=${`${status.nodes.length} live`}>
      <${Table} label="Nodes" columns=${nodeColumns} rows=${status.nodes} id=${({ id }) => id} empty=${html`<${Empty} title="Not known">Nodes report through the database.<//>`} />
    <//>
    <${Card} title="Stores">
      <${Table} label="Stores" columns=${STORE_COLUMNS} rows=${status.stores} id=${({ name }) => name} />
      ${status.stores.map(({ name, error }) => error && html`<div class="failure">${name}: ${error}</div>`)}
    <//>
  </div>`;
}

function audit() {
  ask({
    title: "Audit the books",
    about:
      "Every counter is compared with the orders and the journal. Orders go on meanwhile, but a large database takes a while.",
    verb: "Run the audit",
    async submit() {
      const { ok, problems, products, orders } = await call("GET", "/v1/audit", { signal: null });
      if (ok) return `The books balance: ${plural(products, "product")} and ${plural(orders, "order")} checked.`;
      throw new Error(
        [
          "The books do not balance.",
          ...problems.map((p) => `${[p.sku, p.location, p.order].filter(Boolean).join(", ")}: ${p.detail}`),
        ].join("\n"),
      );
    },
  });
}

export function Overview({ status }) {
  const low = useLive(() => get("/v1/stock", { low: true, limit: LOW_SAMPLE }), [], 10_000);
  const known = status.data?.stores[0]?.healthy;
  return html`<${Heading} title="Overview" about=${known ? `${plural(status.data.products, "product")} on ${plural(status.data.nodes.length, "node")}.` : "The shop at a glance."}>
      <${Action} onClick=${audit}>Audit the books<//>
    <//>
    <${Loaded} live=${status}>${(data) =>
      known
        ? html`
      <${Card}>
        <${Units} units=${data.units} />
        ${!data.products && html`<${Empty} title="There is no stock yet"><a href=${link("files")}>Import a file</a>, or add a product under <a href=${link("stock")}>Stock</a>.<//>`}
      <//>
      <${Traffic} />
      <div class="columns three"><${Hottest} products=${data.hottest} /><${Lowest} low=${low} /><${Contended} products=${data.contended} /></div>
      <${Health} status=${data} />`
        : html`
      <div class="failure" role="alert">The database does not answer, so there are no figures, and no order can be placed.</div>
      <${Health} status=${data} />`}
    <//>`;
}
