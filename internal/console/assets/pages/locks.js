import { takeLock } from "../dialogs/locks.js";
import { get } from "../lib/api.js";
import { count, plural } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { html } from "../lib/view.js";
import { Contended } from "../ui/contended.js";
import { Pager, Search } from "../ui/filters.js";
import { LockTable, lockID } from "../ui/lock-table.js";
import { Action, Card, Empty, Heading, Loaded, ProductLink, Text } from "../ui/parts.js";
import { Table } from "../ui/table.js";

// Batch locks share the pages with long ones, so a page is larger than elsewhere.
const PAGE_SIZE = 200;
const LOWER_ROWS = 6;

const BATCH_COLUMNS = [
  { title: "Product", cell: ({ sku }) => html`<${ProductLink} sku=${sku} />` },
  { title: "Node", cell: ({ node }) => html`<${Text} value=${node} />` },
  { title: "Waiting", width: 84, number: true, cell: ({ waiters }) => count(waiters) },
];

export function Locks({ params: { sku, after }, status }) {
  const locks = useLive(() => get("/v1/locks", { sku, after, limit: PAGE_SIZE }), [sku, after]);
  const ofKind = (kind) => locks.data?.items.filter((lock) => lock.kind === kind) ?? [];
  const held = ofKind("api");
  const waiting = held.reduce((sum, lock) => sum + lock.waiters, 0);
  const empty = locks.data?.next
    ? html`<${Empty} title="Only batch locks on this page">There are more locks on the next.<//>`
    : html`<${Empty} title=${sku ? `${sku} is not locked` : "No product is locked"}>A lock keeps new holds off a product, as during a stock count.<//>`;

  return html`<${Heading} title="Locks" about="Who holds which product, and who waits for it.">
      <${Action} kind="primary" onClick=${() => takeLock(sku)}>Lock for a count<//>
    <//>
    <${Card}>
      <div class="toolbar">
        <${Search} param="sku" label="Exact SKU" />
        <span class="muted">${locks.data && `${plural(held.length, "product")} held, ${count(waiting)} waiting${after || locks.data.next ? " on this page" : ""}`}</span>
      </div>
      <div class="well"><${Loaded} live=${locks}>${() => html`<${LockTable} locks=${held} edition=${locks.edition} empty=${empty} />`}<//></div>
      <${Pager} next=${locks.data?.next} />
    <//>
    <div class="columns two">
      <${Loaded} live=${status}>${({ contended }) => html`<${Contended} products=${contended} rows=${LOWER_ROWS} />`}<//>
      <${Card} title="Batch locks" aside="at the last refresh" rows=${LOWER_ROWS}>
        <${Table} label="Batch locks" columns=${BATCH_COLUMNS} rows=${ofKind("batch")} id=${lockID} edition=${locks.edition}
          empty=${html`<${Empty} title="None at this instant">A node locks the products of a batch for the milliseconds that it takes to commit.<//>`} />
      <//>
    </div>`;
}
