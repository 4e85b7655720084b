import { call, get, idSegment } from "../lib/api.js";
import { plural } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { html } from "../lib/view.js";
import { ask, showSecret } from "../ui/dialog.js";
import { Check, Field, text } from "../ui/fields.js";
import { PAGE_SIZE, Pager } from "../ui/filters.js";
import { Action, Badge, Card, Empty, Heading, Loaded, Text } from "../ui/parts.js";
import { Table } from "../ui/table.js";
import { Time } from "../ui/time.js";
import { Quantity } from "../ui/units.js";
import { EVENT_TYPES } from "./events.js";

function create() {
  ask({
    title: "Add a webhook",
    verb: "Add",
    body: html`<${Field} type="url" name="url" label="URL" placeholder="https://" required />
      <fieldset class="pair checks">
        <legend>Events (none ticked means all)</legend>
        ${Object.keys(EVENT_TYPES).map((type) => html`<${Check} name="types" value=${type} label=${type} />`)}
      </fieldset>`,
    async submit(form, id) {
      const { secret } = await call("POST", "/v1/webhooks", {
        id,
        body: { url: text(form, "url"), types: form.getAll("types") },
      });
      if (!secret) return "The webhook exists, but its secret was lost on the way. Delete it, and add it again.";
      showSecret("The signing secret", "The receiver checks each delivery with it. It is shown only now.", secret);
    },
  });
}

function remove(webhook) {
  ask({
    title: "Delete this webhook",
    about: `Nothing more is sent to ${webhook.url}, not even its backlog.`,
    verb: "Delete",
    danger: true,
    async submit(_form, id) {
      await call("DELETE", `/v1/webhooks/${idSegment(webhook.id)}`, { id });
      return "The webhook is deleted.";
    },
  });
}

const Health = ({ webhook: { failures, last_error, last_delivered_at, next_attempt_at } }) =>
  failures
    ? html`<${Badge} tone="bad">failing<//> ${plural(failures, "attempt")}${next_attempt_at && html`, next <${Time} at=${next_attempt_at} planned />`}<small><${Text} value=${last_error} /></small>`
    : html`<${Badge} tone=${last_delivered_at && "good"}>${last_delivered_at ? "delivering" : "nothing sent yet"}<//>`;

const COLUMNS = [
  {
    title: "Receiver",
    cell: ({ url, types }) =>
      html`<span class="name"><${Text} value=${url} /></span><small><${Text} value=${types.join(", ") || "all events"} /></small>`,
  },
  { title: "Health", stacked: "across", cell: (webhook) => html`<${Health} webhook=${webhook} />` },
  { title: "Backlog", width: 90, number: true, cell: ({ backlog }) => html`<${Quantity} value=${backlog} />` },
  {
    title: "Last delivery",
    time: true,
    number: true,
    cell: ({ last_delivered_at }) => html`<${Time} at=${last_delivered_at} otherwise="never" />`,
  },
  { actions: true, width: 96, cell: (webhook) => html`<${Action} kind="danger" onClick=${() => remove(webhook)}>Delete<//>` },
];

export function Webhooks({ params: { after } }) {
  const webhooks = useLive(() => get("/v1/webhooks", { after, limit: PAGE_SIZE }), [after], 3000);
  return html`<${Heading} title="Webhooks" about="Events sent to other systems: signed, at least once, and retried until they arrive.">
      <${Action} kind="primary" onClick=${create}>Add a webhook<//>
    <//>
    <${Card}><${Loaded} live=${webhooks}>${({ items, next }) => html`
      <${Table} label="Webhooks" columns=${COLUMNS} rows=${items} id=${({ id }) => id} edition=${webhooks.edition} whole
        empty=${html`<${Empty} title="No webhooks">Add one to tell another system when stock runs low or an order expires.<//>`} />
      <${Pager} next=${next} />`}
    <//><//>`;
}
