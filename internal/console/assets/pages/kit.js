import { deleteKit, editKit, kitPath } from "../dialogs/kits.js";
import { get } from "../lib/api.js";
import { count } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { link } from "../lib/route.js";
import { html } from "../lib/view.js";
import { Action, Badge, Card, Copy, Heading, Loaded, ProductLink, Stat } from "../ui/parts.js";
import { Table } from "../ui/table.js";

// The SKUs go into one URL, which proxies bound at a few kilobytes.
const COUNTED_COMPONENTS = 25;

async function loadKit(sku) {
  const kit = await get(kitPath(sku));
  const skus = kit.components.slice(0, COUNTED_COMPONENTS).map(({ sku }) => ["sku", sku]);
  // A retired component is unknown here, and the recipe must still be shown.
  const left = await get(`/v1/availability?${new URLSearchParams(skus)}`).catch((error) =>
    error.code === "unknown_sku" ? { items: [] } : Promise.reject(error),
  );
  return { ...kit, components: kit.components.map((component, i) => ({ ...component, sellable: left.items[i]?.sellable })) };
}

const COLUMNS = [
  { title: "Component", cell: ({ sku }) => html`<${ProductLink} sku=${sku} />` },
  { title: "In a kit", width: 76, number: true, cell: ({ quantity }) => count(quantity) },
  { title: "Sellable", width: 90, number: true, cell: ({ sellable }) => count(sellable) },
];

export function Kit({ params: { sku } }) {
  const live = useLive(() => loadKit(sku), [sku], 3000);
  const kit = live.data;
  return html`<${Heading} title=${kit?.sku ?? sku} parent="Stock" beside=${html`<${Copy} text=${kit?.sku ?? sku} what="SKU" /><${Badge}>kit<//>`}>
      ${
        kit &&
        html`<a class="button" href=${link("reservations", { sku, status: "all" })}>Reservations</a>
        <${Action} onClick=${() => editKit(kit)}>Edit recipe<//>
        <${Action} kind="danger" onClick=${() => deleteKit(kit)}>Delete<//>`
      }
    <//>
    <${Loaded} live=${live}>${() => html`
      <${Card}><dl class="stats padded">
        <${Stat} label="Available" note="kits that the components make">${count(kit.available)}<//>
        <${Stat} label="Sellable" note="given their floors">${count(kit.sellable)}<//>
      </dl><//>
      <${Card} title="Recipe"><${Table} label="Recipe" columns=${COLUMNS} rows=${kit.components} id=${({ sku }) => sku} /><//>`}
    <//>`;
}
