import { findKit } from "../dialogs/kits.js";
import { isMine, takeLock } from "../dialogs/locks.js";
import { adjust, editRules, retire, setCount, stockPath, transfer } from "../dialogs/stock.js";
import { get } from "../lib/api.js";
import { count } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { link } from "../lib/route.js";
import { now } from "../lib/status.js";
import { html } from "../lib/view.js";
import { Pager, Tabs } from "../ui/filters.js";
import { HistoryChart, HistoryTable } from "../ui/history.js";
import { LockTable } from "../ui/lock-table.js";
import { OrderTable, openOrders } from "../ui/order-table.js";
import { Action, Badge, Card, Copy, Empty, Facts, Heading, Loaded, Text } from "../ui/parts.js";
import { Table } from "../ui/table.js";
import { StockBadge, Units, UnitsBar, unitColumns } from "../ui/units.js";

const CHARTED_CHANGES = 100;
const LISTED_CHANGES = 25;
const HOLDERS = 50;

const LOCATION_COLUMNS = [
  { title: "Location", cell: ({ location }) => html`<${Text} value=${location} />` },
  { title: "", stacked: "across", width: 190, cell: (at) => html`<${UnitsBar} units=${at} />` },
  { title: "On hand", width: 100, number: true, cell: (at) => count(at.on_hand) },
  { title: "Sellable", width: 100, number: true, cell: (at) => count(at.sellable) },
  ...unitColumns,
];

// Kits and products share one set of names, so a link to a product may turn out to be for a kit.
async function loadProduct(sku) {
  try {
    return await get(stockPath(sku));
  } catch (error) {
    if (error.status < 500 && (await findKit(sku))) location.replace(link("kit", { sku }));
    throw error;
  }
}

function Holders({ sku }) {
  const holders = useLive(() => openOrders({ sku, limit: HOLDERS }), [sku], 5000);
  const all = html`<a href=${link("reservations", { sku })}>Reservations</a>`;
  return html`<${Loaded} live=${holders}>${({ items, next }) => html`
    <${OrderTable} orders=${items} edition=${holders.edition} empty=${!next && html`<${Empty} title="Nothing holds it">No cart or unpaid order names this product.<//>`} />
    ${next && html`<p class="padded muted">There may be more under ${all}.</p>`}`}<//>`;
}

function Rules({ product, token }) {
  const { floor, low_stock, per_customer, sale } = product;
  return html`<${Card} title="Rules" aside=${html`<${Action} onClick=${() => editRules(product, token)}>Edit rules<//>`}>
    <${Facts} facts=${[
      ["On hand", count(product.on_hand)],
      ["Sellable now", count(product.sellable)],
      ["Low-stock threshold", low_stock === undefined ? "none" : count(low_stock)],
      ["Floor", `${count(floor)}${floor > 0 ? " (safety stock)" : floor < 0 ? " (backorders)" : ""}`],
      ["Limit for each customer", per_customer ? count(per_customer) : "none"],
      ["Flash sale", sale ? html`<a href=${link("sales")}>${sale}</a>` : "none"],
    ]} />
  <//>`;
}

export function Product({ params: { sku, show, after } }) {
  const live = useLive(() => loadProduct(sku), [sku]);
  const locks = useLive(() => get("/v1/locks", { sku }), [sku], 3000);
  const changes = (query) => get(`${stockPath(sku)}/movements`, { sort: "newest", ...query });
  const history = useLive(() => changes({ limit: CHARTED_CHANGES }), [sku], 5000);
  const page = useLive(() => changes({ limit: LISTED_CHANGES, after }), [sku, after], 3000);
  const product = live.data;
  const held = locks.data?.items.filter((lock) => lock.kind === "api") ?? [];
  const token = held.find(isMine)?.token;
  const listed = html`<${Loaded} live=${page}>${({ items, next }) => html`<${HistoryTable} movements=${items} edition=${page.edition} /><${Pager} next=${next} />`}<//>`;

  const beside = html`<${Copy} text=${product?.sku ?? sku} what="SKU" />${product && html`<${StockBadge} product=${product} />`}
    ${held.map((lock) => html`<a href=${link("product", { sku, show: "lock" })}><${Badge} tone="locked">locked by ${isMine(lock) ? "you" : lock.owner}<//></a>`)}`;
  const tabs = {
    holders: () => html`<${Holders} sku=${sku} />`,
    locations: () =>
      html`<${Table} label="Locations" columns=${LOCATION_COLUMNS} rows=${product.locations} id=${({ location }) => location} />`,
    lock: () =>
      html`<${Loaded} live=${locks}>${() => html`<${LockTable} locks=${held} edition=${locks.edition} empty=${html`<${Empty} title="It is not locked">A lock keeps new holds off a product, as during a stock count.<//>`} />`}<//>`,
  };

  return html`<${Heading} title=${product?.sku ?? sku} parent="Stock" beside=${beside}>
      ${
        product &&
        html`
        <${Action} kind="primary" onClick=${() => setCount(product, token)}>Set count<//>
        <${Action} onClick=${() => adjust(product, token)}>Adjust<//>
        <${Action} onClick=${() => transfer(product, token)}>Transfer<//>
        <${Action} onClick=${() => takeLock(product.sku)}>Lock<//>
        <${Action} kind="danger" onClick=${() => retire(product, token)}>Retire<//>`
      }
    <//>
    <${Loaded} live=${live}>${() => html`
      <${Card}><${Units} units=${product} /><//>
      <div class="columns wide-left">
        <${Card} title="Units over time" aside="the last ${CHARTED_CHANGES} changes">
          <${Loaded} live=${history}>${({ items }) => html`<${HistoryChart} product=${product} movements=${items} until=${now()} />`}<//>
        <//>
        <${Rules} product=${product} token=${token} />
      </div>
      <${Card}>
        <div class="toolbar"><${Tabs} param="show" label="Details" choices=${[
          ["", "History"],
          ["holders", "Held by"],
          ["locations", `Locations (${product.locations.length})`],
          ["lock", "Lock"],
        ]} /></div>
        <div key=${show} class="tall">${Object.hasOwn(tabs, show) ? tabs[show]() : listed}</div>
      <//>`}
    <//>
    ${!product && history.data?.items.length > 0 && live.error?.status === 404 && html`<${Card} title="History before it was retired">${listed}<//>`}`;
}
