import { editKit, findKit } from "../dialogs/kits.js";
import { addProduct } from "../dialogs/stock.js";
import { get } from "../lib/api.js";
import { count, plural } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { link } from "../lib/route.js";
import { html } from "../lib/view.js";
import { PAGE_SIZE, Pager, Search, Tabs } from "../ui/filters.js";
import { Action, Badge, Card, Empty, Heading, Loaded, ProductLink, Text } from "../ui/parts.js";
import { Table } from "../ui/table.js";
import { StockBadge, UnitsBar, unitColumns } from "../ui/units.js";

const COLUMNS = [
  {
    title: "Product",
    cell: (product) =>
      html`<div class="inline"><${ProductLink} sku=${product.sku} /><${StockBadge} product=${product} />${product.sale && html`<${Badge} tone="pre">sale<//>`}</div>`,
  },
  {
    title: "Kept at",
    stacked: "beside",
    width: 150,
    cell: ({ locations }) =>
      html`<span class="muted"><${Text} value=${locations.map(({ location }) => location).join(", ")} /></span>`,
  },
  { title: "", stacked: "across", width: 190, cell: (product) => html`<${UnitsBar} units=${product} />` },
  ...unitColumns,
];

function Nothing({ params: { q, low, location, after } }) {
  if (q || location || after)
    return html`<${Empty} title="No product matches">The search matches any part of a SKU. A kit or a location must be named in full.<//>`;
  if (low) return html`<${Empty} title="Nothing is low">A product shows here once it falls to its low-stock threshold.<//>`;
  return html`<${Empty} title="There is no stock yet"><a href=${link("files")}>Import a file</a>, or add a product.<//>`;
}

export function Stock({ params, status }) {
  const { q, low, location, after } = params;
  // A search may read every SKU, so it is repeated less often.
  const products = useLive(
    () => get("/v1/stock", { q, low, location, after, limit: PAGE_SIZE }),
    [params],
    q || location ? 10_000 : 3000,
  );
  const kit = useLive(() => (q?.trim() ? findKit(q) : null), [q], 60_000).data;
  return html`<${Heading} title="Stock" about=${status.data?.products ? `${plural(status.data.products, "product")}, by SKU.` : "Products by SKU."}>
      <${Action} onClick=${() => editKit()}>Add a kit<//>
      <${Action} kind="primary" onClick=${addProduct}>Add a product<//>
    <//>
    <${Card}>
      <div class="toolbar">
        <${Search} param="q" label="Search SKUs" />
        <${Search} param="location" label="Location" />
        ${kit && html`<div class="inline"><${Badge}>kit<//><${ProductLink} sku=${kit.sku} kit /><span class="muted">${count(kit.sellable)} to sell</span></div>`}
        <${Tabs} param="low" label="Level" choices=${[
          ["", "All"],
          ["true", "Low"],
        ]} />
      </div>
      <${Loaded} live=${products}>${({ items, next }) => html`
        <${Table} label="Products" columns=${COLUMNS} rows=${items} id=${({ sku }) => sku} edition=${products.edition} empty=${html`<${Nothing} params=${params} />`} />
        <${Pager} next=${next} />`}
      <//>
    <//>`;
}
