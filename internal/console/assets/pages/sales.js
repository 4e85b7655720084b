import { call, get, idSegment } from "../lib/api.js";
import { count, plural } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { html } from "../lib/view.js";
import { ask } from "../ui/dialog.js";
import { Field, NumberField, SKUsField, TimeField, number, skus, text, time } from "../ui/fields.js";
import { Pager } from "../ui/filters.js";
import { Action, Badge, Card, Empty, Heading, Loaded, ProductLink, Stat } from "../ui/parts.js";
import { Table } from "../ui/table.js";
import { Time } from "../ui/time.js";
import { Quantity } from "../ui/units.js";

// A sale comes with all its products, which may be thousands.
const SALES_A_PAGE = 10;
const SHOWN_PRODUCTS = 20;

const TONES = { open: "good", scheduled: "pre" };

function create() {
  ask({
    title: "Set up a flash sale",
    about: "Outside its times, and until it is deleted, these products cannot be ordered.",
    verb: "Set up",
    body: html`<${Field} name="name" label="Id" maxlength="128" required />
      <${SKUsField} />
      <div class="pair"><${TimeField} name="starts_at" label="Starts" hint="Local time. Empty is at once." /><${TimeField} name="ends_at" label="Ends" hint="Empty is never." /></div>
      <${NumberField} name="per_customer" label="Limit for each customer" min="0" hint="Optional. It counts across the sale's products." />`,
    async submit(form) {
      const body = {
        id: text(form, "name"),
        skus: skus(form),
        starts_at: time(form, "starts_at"),
        ends_at: time(form, "ends_at"),
        per_customer: number(form, "per_customer"),
      };
      await call("POST", "/v1/sales", { body });
      return `Set up ${body.id}.`;
    },
  });
}

function remove(sale) {
  ask({
    title: `Delete ${sale.id}`,
    about: "Its products sell as usual again, at once and without the sale's limit.",
    verb: "Delete",
    danger: true,
    async submit(_form, id) {
      await call("DELETE", `/v1/sales/${idSegment(sale.id)}`, { id });
      return `Deleted ${sale.id}.`;
    },
  });
}

function reconcile() {
  ask({
    title: "Reconcile Redis",
    about: "Redis is compared with the database, and repaired where it differs. Sales go on meanwhile.",
    verb: "Reconcile",
    async submit(_form, id) {
      const { checked, repaired } = await call("POST", "/v1/reconcile", { id, signal: null });
      return `Checked ${plural(checked, "count")}, and repaired ${count(repaired)}.`;
    },
  });
}

const COLUMNS = [
  { title: "Product", cell: ({ sku }) => html`<${ProductLink} sku=${sku} />` },
  { title: "Sellable", width: 90, number: true, cell: ({ sellable }) => html`<${Quantity} value=${sellable} />` },
  { title: "In Redis", width: 90, number: true, cell: ({ gate }) => count(gate) },
];

function Sale({ sale }) {
  const { products } = sale;
  const left = products.reduce((sum, { sellable }) => sum + Math.max(0, sellable), 0);
  const gated = products.some(({ gate }) => gate !== undefined);
  const atGate = (value) => count(gated || value ? value : undefined);
  const aside = html`<${Badge} tone=${TONES[sale.state]}>${sale.state}<//><${Action} kind="danger" onClick=${() => remove(sale)}>Delete<//>`;
  return html`<${Card} title=${sale.id} aside=${aside}>
    <div class="padded">
      <p class="muted">
        ${sale.starts_at && html`Start: <${Time} at=${sale.starts_at} planned /> · `}End: <${Time} at=${sale.ends_at} planned otherwise="never" />
        ${sale.per_customer > 0 && ` · ${count(sale.per_customer)} for each customer`}
        ${!gated && " · No counts are in Redis, so there is no gate, and the database decides every order."}
      </p>
      <dl class="stats">
        <${Stat} label="Units left" note=${`of ${plural(products.length, "product")}`}>${count(left)}<//>
        <${Stat} label="Let through" note="orders past the gate">${atGate(sale.admitted)}<//>
        <${Stat} label="Refused" note="at the gate">${atGate(sale.refused)}<//>
        <${Stat} label="Queue lag" note="orders not yet decided">${count(sale.queue_lag)}<//>
        <${Stat} label="Drift" note="Redis against the database"><span class=${sale.drift ? "warn" : ""}>${atGate(sale.drift)}</span><//>
      </dl>
    </div>
    <${Table} label="Products of ${sale.id}" columns=${COLUMNS} rows=${products.slice(0, SHOWN_PRODUCTS)} id=${({ sku }) => sku} />
    ${products.length > SHOWN_PRODUCTS && html`<p class="padded muted">And ${count(products.length - SHOWN_PRODUCTS)} more.</p>`}
  <//>`;
}

export function Sales({ params: { after } }) {
  const sales = useLive(() => get("/v1/sales", { after, limit: SALES_A_PAGE }), [after]);
  return html`<${Heading} title="Sales" about="Flash sales. With Redis, a gate refuses most buyers before they reach the database.">
      <${Action} onClick=${reconcile}>Reconcile<//>
      <${Action} kind="primary" onClick=${create}>Set up a sale<//>
    <//>
    <${Loaded} live=${sales}>${({ items, next }) => html`
      ${items.map((sale) => html`<${Sale} key=${sale.id} sale=${sale} />`)}
      ${!items.length && html`<${Card}><${Empty} title="No flash sales">A sale opens and closes its products at set times, and can limit what each customer takes.<//><//>`}
      <${Pager} next=${next} />`}
    <//>`;
}
