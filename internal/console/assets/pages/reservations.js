import { get } from "../lib/api.js";
import { useLive } from "../lib/live.js";
import { go, here } from "../lib/route.js";
import { html } from "../lib/view.js";
import { PAGE_SIZE, Pager, Search, Tabs } from "../ui/filters.js";
import { OrderTable, openOrders } from "../ui/order-table.js";
import { Card, Empty, Heading, Loaded } from "../ui/parts.js";

const STATUSES = [
  ["", "Open"],
  ["cart", "Carts"],
  ["locked", "Unpaid"],
  ["paid", "Paid"],
  ["expired", "Expired"],
  ["cancelled", "Cancelled"],
  ["rejected", "Rejected"],
  ["all", "All"],
];

function list({ status, sku, customer, after }) {
  const filter = { sku, customer, after, limit: PAGE_SIZE };
  return status ? get("/v1/orders", { ...filter, status: status !== "all" && status, sort: "newest" }) : openOrders(filter);
}

function Nothing({ params: { status, sku, customer }, next }) {
  if (next)
    return html`<${Empty} title="No match so far">The server looks through a limited stretch at a time. Next goes further back.<//>`;
  if (status === "all")
    return html`<${Empty} title=${sku || customer ? "Nothing matches" : "No reservations yet"}>Carts and orders show here as the shop places them. A product or customer must be named in full.<//>`;
  return html`<${Empty} title=${status ? "None with this status" : "No open carts or orders"}>There may be others under <a href=${here({ status: "all" })}>All</a>.<//>`;
}

function openByID(event) {
  const id = event.target.value.trim();
  if (event.key === "Enter" && id) go("order", { id });
}

export function Reservations({ params }) {
  const orders = useLive(() => list(params), [params], 3000);
  return html`<${Heading} title="Reservations" about="Carts and orders, latest first." />
    <${Card}>
      <div class="toolbar">
        <input type="search" name="id" aria-label="Open by id" placeholder="Id, then Enter" autocomplete="off" spellcheck=${false} onKeyDown=${openByID} />
        <${Search} param="sku" label="Product" />
        <${Search} param="customer" label="Customer" />
        <${Tabs} param="status" label="Status" choices=${STATUSES} />
      </div>
      <${Loaded} live=${orders}>${({ items, next }) => html`
        <${OrderTable} orders=${items} edition=${orders.edition} empty=${html`<${Nothing} params=${params} next=${next} />`} />
        <${Pager} next=${next} />`}
      <//>
    <//>`;
}
