import { get } from "../lib/api.js";
import { count } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { refine } from "../lib/route.js";
import { html } from "../lib/view.js";
import { PAGE_SIZE, Pager, Tabs } from "../ui/filters.js";
import { Badge, Card, Empty, Heading, Loaded, OrderLink, ProductLink, Text } from "../ui/parts.js";
import { ask } from "../ui/dialog.js";
import { Table } from "../ui/table.js";
import { Time } from "../ui/time.js";

/** Every type of event, with the tone of its badge. */
export const EVENT_TYPES = {
  "order.created": "",
  "order.updated": "",
  "order.paid": "good",
  "order.cancelled": "",
  "order.expired": "",
  "order.refunded": "",
  "stock.changed": "pre",
  "stock.low": "warn",
  "stock.out": "bad",
  "stock.back": "good",
  "stock.short": "bad",
  "lock.forced": "locked",
  "cache.drift": "warn",
};

const ALERTS = "stock.low,stock.out,stock.short,lock.forced,cache.drift";

function summary(data) {
  return [
    data.status,
    data.customer && `for ${data.customer}`,
    data.available !== undefined && `${count(data.available)} available`,
    data.cached !== undefined && `Redis had ${count(data.cached)}`,
    data.location && `at ${data.location}`,
    data.owner && `held by ${data.owner}`,
    data.reason && `“${data.reason}”`,
  ]
    .filter(Boolean)
    .join(" · ");
}

const showJSON = (event) =>
  ask({
    title: event.type,
    about: "A webhook receives this as its body.",
    body: html`<pre>${JSON.stringify(event, null, 2)}</pre>`,
  });

const COLUMNS = [
  { title: "Type", width: 150, cell: ({ type }) => html`<${Badge} tone=${EVENT_TYPES[type]}>${type}<//>` },
  {
    title: "About",
    stacked: "beside",
    width: 200,
    cell: ({ type, data }) =>
      type.startsWith("order.")
        ? html`<${OrderLink} id=${data.id} />`
        : data.sku
          ? html`<${ProductLink} sku=${data.sku} />`
          : html`<${Text} value=${data.id} />`,
  },
  { title: "Details", stacked: "across", cell: ({ data }) => html`<${Text} value=${summary(data)} />` },
  { title: "By", width: 130, cell: ({ data }) => html`<${Text} value=${data.actor} />` },
  { title: "When", time: true, number: true, cell: ({ time }) => html`<${Time} at=${time} />` },
  {
    actions: true,
    width: 80,
    cell: (event) => html`<button type="button" class="bare" onClick=${() => showJSON(event)}>JSON</button>`,
  },
];

function list(type, after) {
  const query = new URLSearchParams({ sort: "newest", limit: PAGE_SIZE, ...(after && { after }) });
  for (const name of type ? type.split(",") : []) query.append("type", name);
  return get(`/v1/events?${query}`);
}

export function Events({ params: { type = "", after } }) {
  const events = useLive(() => list(type, after), [type, after], after ? 60_000 : 3000);
  const empty = html`<${Empty} title=${after ? "No older events in this stretch" : type ? "No such events lately" : "No events yet"}>Orders, stock changes and alerts show here as they happen.<//>`;
  return html`<${Heading} title="Events" about="The feed that webhooks are sent from, newest first." />
    <${Card}>
      <div class="toolbar">
        <select aria-label="Type" value=${Object.hasOwn(EVENT_TYPES, type) ? type : ""} onChange=${(event) => refine({ type: event.target.value })}>
          <option value="">Any type</option>
          ${Object.keys(EVENT_TYPES).map((name) => html`<option value=${name}>${name}</option>`)}
        </select>
        <${Tabs} param="type" label="Kind" choices=${[
          ["", "All"],
          [ALERTS, "Alerts"],
        ]} />
      </div>
      <${Loaded} live=${events}>${({ items, next }) => html`
        <${Table} label="Events" columns=${COLUMNS} rows=${items} id=${({ id }) => id} edition=${events.edition} empty=${empty} />
        <${Pager} next=${next !== after && (items.length === PAGE_SIZE || type) && next} />`}
      <//>
    <//>`;
}
