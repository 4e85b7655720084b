import { call, idSegment } from "../lib/api.js";
import { count, plural } from "../lib/format.js";
import { html } from "../lib/view.js";
import { ask } from "../ui/dialog.js";
import { Choice, MinutesField, NumberField, seconds } from "../ui/fields.js";

const post = (order, verb, options) => call("POST", `/v1/orders/${idSegment(order.id)}/${verb}`, options);
const named = (orders) => (orders.length === 1 ? orders[0].id : plural(orders.length, "reservation"));

export const unpaid = (line) => line.quantity - line.paid - line.released;
export const refundable = (line) => line.paid - line.refunded;

// One refusal does not stop the rest.
async function forEach(orders, act) {
  const results = await Promise.allSettled(orders.map(act));
  const failures = results.flatMap(({ reason }, i) => (reason ? [`${orders[i].id}: ${reason.message}`] : []));
  if (!failures.length) return;
  throw orders.length === 1
    ? results[0].reason
    : new Error([`${orders.length - failures.length} of ${orders.length} were changed.`, ...failures].join("\n"));
}

export function extend(orders) {
  ask({
    title: `Extend ${named(orders)}`,
    about: "A deadline never moves earlier.",
    verb: "Extend",
    body: html`<${MinutesField} label="Minutes from now" value="60" />`,
    async submit(form) {
      await forEach(orders, (order) => post(order, "extend", { body: { ttl_seconds: seconds(form) } }));
      return `Extended ${named(orders)}.`;
    },
  });
}

export function cancel(orders) {
  ask({
    title: `Cancel ${named(orders)}`,
    about: "Unpaid units go back on sale, and paid ones stay sold. This cannot be undone.",
    verb: "Cancel and release",
    danger: true,
    async submit() {
      // A cart is cancelled as a cart, which is refused if its buyer has checked out meanwhile.
      await forEach(orders, (order) =>
        order.status === "cart" ? call("DELETE", `/v1/carts/${idSegment(order.id)}`) : post(order, "cancel"),
      );
      return `Cancelled ${named(orders)}.`;
    },
  });
}

export function checkOut(order) {
  ask({
    title: `Check out ${order.id}`,
    about: "The cart becomes an order that waits for payment.",
    verb: "Check out",
    body: html`<${MinutesField} label="Minutes to pay" value="30" />`,
    async submit(form, id) {
      await call("POST", `/v1/carts/${idSegment(order.id)}/checkout`, { id, body: { ttl_seconds: seconds(form) } });
      return `Checked out ${order.id}.`;
    },
  });
}

const Quantities = ({ lines, most, filled }) =>
  lines.map(
    (line) => html`<${NumberField} name="quantity" min="0" max=${most(line)} value=${filled ? most(line) : 0} required
  label=${`${line.sku}${line.location ? ` at ${line.location}` : ""}, up to ${count(most(line))}`} />`,
  );

function chosen(form, lines) {
  const quantities = form.getAll("quantity").map(Number);
  const items = lines
    .map(({ sku, location }, i) => ({ sku, location, quantity: quantities[i] }))
    .filter((item) => item.quantity > 0);
  if (!items.length) throw new Error("Enter at least one unit.");
  return items;
}

export function pay(order) {
  const lines = order.items.filter(unpaid);
  ask({
    title: `Record a payment for ${order.id}`,
    about: "These units become sold. Lower a number for a part payment. No money moves.",
    verb: "Mark as paid",
    body: html`<${Quantities} lines=${lines} most=${unpaid} filled />`,
    async submit(form, id) {
      await post(order, "pay", { id, body: { items: chosen(form, lines) } });
      return "The payment is recorded.";
    },
  });
}

export function payLate(order) {
  ask({
    title: `Record a late payment for ${order.id}`,
    about: "The hold has expired. Its units are taken anew and sold, if they are all still there.",
    verb: "Take again and mark as paid",
    async submit(_form, id) {
      await post(order, "pay", { id, body: { reacquire: true } });
      return "The payment is recorded.";
    },
  });
}

export function refund(order) {
  const lines = order.items.filter(refundable);
  ask({
    title: `Refund ${order.id}`,
    about: "This changes the stock. No money moves.",
    verb: "Refund",
    body: html`<${Quantities} lines=${lines} most=${refundable} />
      <${Choice} name="restock" label="The units" required choices=${[
        ["", "Choose…"],
        ["yes", "Go back on sale"],
        ["no", "Are written off"],
      ]} />`,
    async submit(form, id) {
      await post(order, "refunds", { id, body: { items: chosen(form, lines), restock: form.get("restock") === "yes" } });
      return "The refund is recorded.";
    },
  });
}
