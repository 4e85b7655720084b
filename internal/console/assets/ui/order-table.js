import { cancel, extend } from "../dialogs/orders.js";
import { get, may } from "../lib/api.js";
import { count } from "../lib/format.js";
import { link } from "../lib/route.js";
import { html, useLayoutEffect, useState } from "../lib/view.js";
import { Action, Badge, Copy, OrderLink, ProductLink } from "./parts.js";
import { Table } from "./table.js";
import { Countdown, Time } from "./time.js";

const SHOWN_LINES = 3;
const OPEN = ["cart", "locked"];
const TONES = { cart: "pre", locked: "locked", paid: "good", rejected: "bad", queued: "warn" };

export const isOpen = (order) => OPEN.includes(order.status);

/** Lists carts and unpaid orders together. The API filters by one status, so the cursor holds one for each. */
export async function openOrders({ after, limit, ...filter }) {
  const cursors = after && new URLSearchParams(after);
  const statuses = OPEN.filter((status) => !cursors || cursors.has(status));
  const pages = await Promise.all(
    statuses.map((status) =>
      get("/v1/orders", { ...filter, status, sort: "newest", limit: limit / OPEN.length, after: cursors && cursors.get(status) }),
    ),
  );
  return {
    items: pages.flatMap((page) => page.items).sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at)),
    next: String(new URLSearchParams(statuses.map((status, i) => [status, pages[i].next]).filter(([, next]) => next))),
  };
}

export const StatusBadge = ({ status }) => html`<${Badge} tone=${TONES[status]}>${status}<//>`;

export function OrderBadges({ order: { status, items } }) {
  const sum = (name) => items.reduce((total, line) => total + line[name], 0);
  const note = sum("refunded")
    ? sum("refunded") < sum("paid")
      ? "part refunded"
      : "refunded"
    : sum("paid") && sum("paid") < sum("quantity")
      ? "part paid"
      : "";
  return html`<${StatusBadge} status=${status} /> ${note && html`<span class="muted">${note}</span>`}`;
}

export const CustomerLink = ({ customer }) =>
  customer
    ? html`<a class="plain" href=${link("reservations", { customer, status: "all" })} title=${customer}>${customer}</a>`
    : html`<span class="muted">–</span>`;

const Lines = ({
  items,
}) => html`${items.slice(0, SHOWN_LINES).map((line) => html`<span class="line"><span class="muted">${count(line.quantity)} ×</span> <${ProductLink} sku=${line.sku} kit=${line.components} /></span>`)}
  ${items.length > SHOWN_LINES && html`<span class="muted">+${count(items.length - SHOWN_LINES)}</span>`}`;

export function OrderTable({ orders, edition, ...table }) {
  const [selected, setSelected] = useState([]);
  const clear = () => setSelected([]);
  useLayoutEffect(clear, [edition]);
  const isSelected = (order) => selected.some(({ id }) => id === order.id);
  const toggle = (order) => setSelected(isSelected(order) ? selected.filter(({ id }) => id !== order.id) : [...selected, order]);
  const box = (order) =>
    may("shop") &&
    html`<input type="checkbox" aria-label="Select ${order.id}" disabled=${!isOpen(order) && !isSelected(order)} checked=${isSelected(order)} onChange=${() => toggle(order)} />`;

  const columns = [
    {
      title: "Id",
      width: 200,
      cell: (order) =>
        html`<div class="inline">${box(order)}<${OrderLink} id=${order.id} /><${Copy} text=${order.id} what="id" /></div>`,
    },
    { title: "Status", stacked: "beside", width: 160, cell: (order) => html`<${OrderBadges} order=${order} />` },
    { title: "Items", stacked: "across", cell: ({ items }) => html`<${Lines} items=${items} />` },
    { title: "Customer", width: 130, cell: ({ customer }) => html`<${CustomerLink} customer=${customer} />` },
    { title: "Created", time: true, number: true, cell: ({ created_at }) => html`<${Time} at=${created_at} />` },
    {
      title: "Ends in",
      width: 90,
      number: true,
      cell: (order) => (isOpen(order) ? html`<${Countdown} until=${order.expires_at} />` : html`<span class="muted">–</span>`),
    },
  ];
  return html`<${Table} label="Reservations" columns=${columns} rows=${orders} id=${({ id }) => id} edition=${edition} keep=${selected.length > 0} ...${table} />
    ${
      selected.length > 0 &&
      html`<div class="selection" role="group" aria-label="Selected reservations">
      ${count(selected.length)} selected
      <${Action} needs="shop" onClick=${() => extend(selected)}>Extend<//>
      <${Action} needs="shop" kind="danger" onClick=${() => cancel(selected)}>Cancel<//>
      <button type="button" onClick=${clear}>Clear</button>
    </div>`
    }`;
}
