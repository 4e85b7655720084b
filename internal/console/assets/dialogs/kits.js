import { call, get, skuSegment } from "../lib/api.js";
import { go } from "../lib/route.js";
import { html, useState } from "../lib/view.js";
import { ask } from "../ui/dialog.js";
import { Field, NumberField, text } from "../ui/fields.js";

export const kitPath = (sku) => `/v1/bundles/${skuSegment(sku)}`;

export const findKit = (sku) => get(kitPath(sku)).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

function Components({ initial }) {
  const [rows, setRows] = useState(initial);
  return html`${rows.map((row) => html`<div class="pair"><${Field} name="component" label="Component" value=${row.sku} /><${NumberField} name="quantity" label="Units in a kit" value=${row.quantity ?? 1} min="1" required /></div>`)}
    <div><button type="button" onClick=${() => setRows([...rows, {}])}>Add a component</button></div>`;
}

/** Edits a kit, or makes one if none is given. */
export function editKit(kit) {
  ask({
    title: kit ? `Recipe of ${kit.sku}` : "Add a kit",
    about: "A kit has no stock of its own: it draws on its components. Clear a component's name to drop it.",
    verb: "Save",
    body: html`${!kit && html`<${Field} name="sku" label="SKU of the kit" maxlength="128" required />`}<${Components} initial=${kit?.components ?? [{}, {}]} />`,
    async submit(form, id) {
      const sku = kit?.sku ?? text(form, "sku");
      if (!kit && (await findKit(sku))) throw new Error(`The kit ${sku} already exists. Search for it to change its recipe.`);
      const quantities = form.getAll("quantity");
      const components = form
        .getAll("component")
        .map((sku, i) => ({ sku, quantity: Number(quantities[i]) }))
        .filter(({ sku }) => sku.trim());
      const saved = await call("PUT", kitPath(sku), { id, body: { components } });
      go("kit", { sku: saved.sku });
      return `Saved ${saved.sku}.`;
    },
  });
}

export function deleteKit(kit) {
  ask({
    title: `Delete ${kit.sku}`,
    about: "Its components, and orders that were placed with it, stay as they are.",
    verb: "Delete",
    danger: true,
    async submit(_form, id) {
      await call("DELETE", kitPath(kit.sku), { id });
      go("stock");
      return `Deleted ${kit.sku}.`;
    },
  });
}
