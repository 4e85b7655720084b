import { call, get, idSegment, savedKey } from "../lib/api.js";
import { useLive } from "../lib/live.js";
import { html } from "../lib/view.js";
import { ask, showSecret } from "../ui/dialog.js";
import { Choice, Field, text } from "../ui/fields.js";
import { PAGE_SIZE, Pager } from "../ui/filters.js";
import { Action, Badge, Card, Empty, Heading, Loaded, Text } from "../ui/parts.js";
import { Table } from "../ui/table.js";
import { Time } from "../ui/time.js";

const ROLES = [
  ["read", "read: may look, and change nothing"],
  ["shop", "shop: may also change carts and orders"],
  ["admin", "admin: may do everything"],
];
const TONES = { shop: "pre", admin: "locked" };

function create() {
  ask({
    title: "Create a key",
    verb: "Create",
    body: html`<${Field} name="name" label="Name" maxlength="128" required hint="Recorded with every change that the key makes." />
      <${Choice} name="role" label="Role" choices=${ROLES} />`,
    async submit(form, id) {
      const { name, key } = await call("POST", "/v1/keys", { id, body: { name: text(form, "name"), role: text(form, "role") } });
      if (!key) return "The key exists, but its secret was lost on the way. Revoke it, and create another.";
      showSecret(`The key for ${name}`, "Keep it now. The server stores only its hash.", key);
    },
  });
}

function revoke(key) {
  ask({
    title: `Revoke ${key.name}`,
    about: "Every node refuses this key within seconds. This cannot be undone.",
    verb: "Revoke",
    danger: true,
    async submit(_form, id) {
      await call("DELETE", `/v1/keys/${idSegment(key.id)}`, { id });
      return `Revoked ${key.name}.`;
    },
  });
}

const COLUMNS = [
  { title: "Name", cell: ({ name }) => html`<span class="name"><${Text} value=${name} /></span>` },
  { title: "Role", stacked: "beside", width: 110, cell: ({ role }) => html`<${Badge} tone=${TONES[role]}>${role}<//>` },
  { title: "Id", cell: ({ id }) => html`<span class="mono muted"><${Text} value=${id} /></span>` },
  { title: "Created", time: true, number: true, cell: ({ created_at }) => html`<${Time} at=${created_at} />` },
  { actions: true, width: 96, cell: (key) => html`<${Action} kind="danger" onClick=${() => revoke(key)}>Revoke<//>` },
];

export function Keys({ params: { after } }) {
  const keys = useLive(() => get("/v1/keys", { after, limit: PAGE_SIZE }), [after], 10_000);
  const about = savedKey()
    ? "Who may call the API and open this console."
    : "This server has no admin key, so it asks nobody for one. Start it with --admin-key to put these to use.";
  return html`<${Heading} title="Keys" about=${about}><${Action} kind="primary" onClick=${create}>Create a key<//><//>
    <${Card}><${Loaded} live=${keys}>${({ items, next }) => html`
      <${Table} label="Keys" columns=${COLUMNS} rows=${items} id=${({ id }) => id} edition=${keys.edition} whole
        empty=${html`<${Empty} title="No keys">Give each shop and each person their own, so that the history says who did what.<//>`} />
      <${Pager} next=${next} />`}
    <//><//>`;
}
