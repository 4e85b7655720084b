// `token` is that of this browser's own lock on the product, if it has one.
import { call, skuSegment } from "../lib/api.js";
import { count, signed } from "../lib/format.js";
import { go } from "../lib/route.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/view.js";
import { ask } from "../ui/dialog.js";
import { Choice, Field, NumberField, TimeField, number, text, time } from "../ui/fields.js";

export const stockPath = (sku) => `/v1/stock/${skuSegment(sku)}`;

// No location can have this name, since spaces around a name are dropped.
const NEW_LOCATION = " ";

// A new location is made on purpose, and never by a slip in typing an old one.
function LocationField({ product: { locations }, name = "location", label = "Location", mayBeNew = true, unset }) {
  const [isNew, setNew] = useState(false);
  const holder = useRef();
  useLayoutEffect(() => holder.current.querySelector("input")?.focus(), [isNew]);
  const choices = [
    ...(unset || locations.length > 1 ? [["", "Choose…"]] : []),
    ...locations.map((at) => [at.location, `${at.location} (${count(at.on_hand)} on hand)`]),
    ...(mayBeNew ? [[NEW_LOCATION, "A new location…"]] : []),
  ];
  return html`<div class="stack" ref=${holder}>
    <${Choice} name=${isNew ? undefined : name} label=${label} choices=${choices} required onChange=${(event) => setNew(event.target.value === NEW_LOCATION)} />
    ${isNew && html`<${Field} name=${name} label="Its name" required />`}
  </div>`;
}

export function addProduct() {
  ask({
    title: "Add a product",
    verb: "Add",
    body: html`<${Field} name="sku" label="SKU" maxlength="128" required />
      <div class="pair"><${NumberField} name="on_hand" label="On hand" required /><${Field} name="location" label="Location" placeholder="default" /></div>
      <${NumberField} name="low_stock" label="Low-stock threshold" hint="Optional." />`,
    async submit(form, id) {
      const sku = text(form, "sku");
      // Version 0 is that of a product that does not exist, so a SKU in use keeps its count.
      const body = {
        on_hand: number(form, "on_hand"),
        location: text(form, "location"),
        low_stock: number(form, "low_stock"),
        if_version: 0,
      };
      const product = await call("PUT", stockPath(sku), { id, body }).catch((error) => {
        throw error.code === "version_conflict" ? new Error(`${sku} already exists. Open it to change its count.`) : error;
      });
      go("product", { sku: product.sku });
      return `Added ${product.sku}.`;
    },
  });
}

export function setCount(product, token) {
  ask({
    title: `Set the count of ${product.sku}`,
    about: "Count all units on the shelf, also those in carts and unpaid orders. Holds are kept.",
    verb: "Set count",
    body: html`<div class="pair"><${NumberField} name="on_hand" label="On hand" required /><${LocationField} product=${product} /></div>
      <${NumberField} name="committed" label="Of those, paid but not shipped" min="0" hint="Optional. They are subtracted, so they are not sold twice." />
      <${TimeField} name="as_of" label="Counted at" hint="Optional, in local time. Sales, refunds and adjustments since then are applied on top." />`,
    async submit(form, id) {
      const body = {
        on_hand: number(form, "on_hand"),
        location: text(form, "location"),
        committed: number(form, "committed"),
        as_of: time(form, "as_of"),
      };
      const after = await call("PUT", stockPath(product.sku), { id, token, body });
      return `${after.sku} has ${count(after.on_hand)} on hand.`;
    },
  });
}

export function adjust(product, token) {
  ask({
    title: `Adjust ${product.sku}`,
    about: "A positive number is a delivery, and a negative one a loss.",
    verb: "Adjust",
    body: html`<div class="pair"><${NumberField} name="delta" label="Units" required /><${LocationField} product=${product} /></div>
      <${Field} name="reason" label="Reason" hint="Kept in the product's history." />`,
    async submit(form, id) {
      const body = { delta: number(form, "delta"), location: text(form, "location"), reason: text(form, "reason") };
      await call("POST", `${stockPath(product.sku)}/adjustments`, { id, token, body });
      return `Adjusted ${product.sku} by ${signed(body.delta)}.`;
    },
  });
}

export function transfer(product, token) {
  ask({
    title: `Transfer ${product.sku}`,
    about: "Available units leave one location and reach the other in one step.",
    verb: "Transfer",
    body: html`<${NumberField} name="delta" label="Units" min="1" required />
      <div class="pair"><${LocationField} product=${product} label="From" mayBeNew=${false} /><${LocationField} product=${product} name="to_location" label="To" unset /></div>
      <${Field} name="reason" label="Reason" />`,
    async submit(form, id) {
      const body = {
        delta: number(form, "delta"),
        location: text(form, "location"),
        to_location: text(form, "to_location"),
        reason: text(form, "reason"),
      };
      await call("POST", `${stockPath(product.sku)}/adjustments`, { id, token, body });
      return `Moved ${count(body.delta)} to ${body.to_location}.`;
    },
  });
}

export function editRules(product, token) {
  const before = { low_stock: product.low_stock, floor: product.floor, per_customer: product.per_customer ?? 0 };
  ask({
    title: `Rules for ${product.sku}`,
    verb: "Save",
    body: html`<${NumberField} name="low_stock" label="Low-stock threshold" value=${before.low_stock} required=${before.low_stock !== undefined} hint="An alert is raised when available falls to this." />
      <${NumberField} name="floor" label="Floor" value=${before.floor} required hint="The lowest that orders may take available at a location. Above 0 keeps safety stock; below 0 allows backorders." />
      <${NumberField} name="per_customer" label="Limit for each customer" value=${before.per_customer} min="0" required hint="Across all their orders. 0 means no limit." />`,
    async submit(form, id) {
      // Only what was edited is sent, so someone else's change to another rule survives.
      const edited = Object.keys(before)
        .map((name) => [name, number(form, name)])
        .filter(([name, value]) => value !== before[name]);
      if (!edited.length) return "Nothing was changed.";
      await call("PUT", stockPath(product.sku), { id, token, body: Object.fromEntries(edited) });
      return "The rules are saved.";
    },
  });
}

export function retire(product, token) {
  ask({
    title: `Retire ${product.sku}`,
    about: `It can no longer be ordered, and its ${count(product.on_hand)} units on hand leave the books. Its history stays. This is refused while a cart or an unpaid order holds it.`,
    verb: "Retire",
    danger: true,
    async submit(_form, id) {
      await call("DELETE", stockPath(product.sku), { id, token });
      go("stock");
      return `Retired ${product.sku}.`;
    },
  });
}
