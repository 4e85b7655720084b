import { cancel, checkOut, extend, pay, payLate, refund, refundable, unpaid } from "../dialogs/orders.js";
import { get, idSegment } from "../lib/api.js";
import { count } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { html } from "../lib/view.js";
import { CustomerLink, OrderBadges, StatusBadge, isOpen } from "../ui/order-table.js";
import { Action, Badge, Card, Copy, Empty, Facts, Heading, Loaded, ProductLink, Raw, Text } from "../ui/parts.js";
import { Table } from "../ui/table.js";
import { Countdown, Time } from "../ui/time.js";
import { Quantity } from "../ui/units.js";

const STEPS = {
  cart: "Put in a cart",
  order: "Ordered",
  sale: "Sold at once",
  edit: "Cart edited",
  checkout: "Checked out",
  pay: "Payment recorded",
  cancel: "Cancelled",
  extend: "Extended",
  expire: "Hold expired",
  refund: "Refund recorded",
};

const quantity = (title, of) => ({ title, width: 84, number: true, cell: (line) => html`<${Quantity} value=${of(line)} />` });

const allocation = ({ quantity, sku, location }) => `${count(quantity)} ${sku ? `${sku} ` : ""}from ${location}`;

const lineColumns = (order) => [
  {
    title: "Product",
    cell: (
      line,
    ) => html`<div class="inline"><${ProductLink} sku=${line.sku} kit=${line.components} />${line.components && html`<${Badge}>kit<//>`}</div>
    ${line.allocations.map((from) => html`<small><${Text} value=${allocation(from)} /></small>`)}`,
  },
  quantity("Ordered", (line) => line.quantity),
  quantity("Held", (line) => (isOpen(order) ? unpaid(line) : 0)),
  quantity("Paid", (line) => line.paid),
  quantity("Refunded", (line) => line.refunded),
  quantity("Released", (line) => line.released),
];

function Actions({ order }) {
  const button = (shown, label, act, kind) =>
    shown && html`<${Action} key=${label} needs="shop" kind=${kind} onClick=${act}>${label}<//>`;
  return [
    button(order.status === "cart", "Check out", () => checkOut(order)),
    button(order.status === "locked", "Record payment", () => pay(order)),
    button(order.status === "expired", "Record late payment", () => payLate(order)),
    button(order.items.some(refundable), "Refund", () => refund(order)),
    button(isOpen(order), "Extend", () => extend([order])),
    button(isOpen(order) || order.status === "expired", "Cancel", () => cancel([order]), "danger"),
  ];
}

const Timeline = ({ steps }) =>
  steps.length
    ? html`<ol class="timeline">${steps.map(
        (step) => html`<li>
  <div><strong>${STEPS[step.cause] ?? step.cause}</strong> <${StatusBadge} status=${step.status} /></div>
  <small><${Time} at=${step.time} />${step.actor && html` by <bdi>${step.actor}</bdi>`}</small>
</li>`,
      )}</ol>`
    : html`<${Empty} title="No steps">It has moved no stock, or its history has been pruned.<//>`;

export function Order({ params: { id } }) {
  const live = useLive(() => get(`/v1/orders/${idSegment(id)}`), [id]);
  const timeline = useLive(() => get(`/v1/orders/${idSegment(id)}/timeline`), [id], 4000);
  const order = live.data;
  return html`<${Heading} title=${id} parent="Reservations" beside=${html`<${Copy} text=${id} what="id" />${order && html`<${OrderBadges} order=${order} />`}`}>
      ${order && html`<${Actions} order=${order} />`}
    <//>
    <${Loaded} live=${live}>${() => html`<div class="columns wide-left top">
      <div class="stack">
        ${order.error && html`<div class="failure">${order.error.detail}</div>`}
        <${Card} title="Lines"><${Table} label="Lines" columns=${lineColumns(order)} rows=${order.items} id=${(_line, i) => i} /><//>
        <${Card} title="Details">
          <${Facts} facts=${[
            ["Customer", html`<${CustomerLink} customer=${order.customer} />`],
            ["Created", html`<${Time} at=${order.created_at} />`],
            ["Last changed", html`<${Time} at=${order.updated_at} />`],
            isOpen(order)
              ? ["Hold ends in", html`<${Countdown} until=${order.expires_at} />`]
              : ["Hold ended", order.expires_at && html`<${Time} at=${order.expires_at} />`],
          ]} />
          ${order.metadata && html`<${Raw} label="Metadata" value=${order.metadata} />`}
          <${Raw} label="As JSON" value=${order} />
        <//>
      </div>
      <${Card} title="Timeline"><${Loaded} live=${timeline}>${({ items }) => html`<${Timeline} steps=${items} />`}<//><//>
    </div>`}<//>`;
}
