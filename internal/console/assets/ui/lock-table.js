import { forceRelease, isMine, releaseLock, renewLock } from "../dialogs/locks.js";
import { may } from "../lib/api.js";
import { count } from "../lib/format.js";
import { html } from "../lib/view.js";
import { Action, Badge, ProductLink, Text } from "./parts.js";
import { Table } from "./table.js";
import { Age, Countdown } from "./time.js";

export const lockID = ({ id, sku }) => `${id} ${sku}`;

export function Waiters({ lock: { waiters, waiting } }) {
  if (!waiters) return html`<span class="muted">nobody</span>`;
  const [first] = waiting;
  return html`<div title=${waiting.map(({ owner, node }) => `${owner} on ${node}`).join("\n")}>
    <${Badge} tone="warn">${count(waiters)}<//> ${first && html`for <${Age} since=${first.since} />`}
    <small>${[...new Set(waiting.map(({ owner }) => owner))].join(", ")}</small>
  </div>`;
}

const LockActions = ({ lock }) =>
  isMine(lock)
    ? html`<${Action} onClick=${() => renewLock(lock)}>Renew<//><${Action} onClick=${() => releaseLock(lock)}>Release<//>`
    : html`<${Action} kind="danger" onClick=${() => forceRelease(lock)}>Force release<//>`;

/** Locks that callers took through the API. */
export function LockTable({ locks, ...table }) {
  const columns = [
    {
      title: "Product",
      cell: (lock) =>
        html`<div class="inline"><${ProductLink} sku=${lock.sku} />${isMine(lock) && html`<${Badge} tone="good">yours<//>`}</div>`,
    },
    {
      title: "Owner and reason",
      cell: ({ owner, reason }) => html`<${Text} value=${owner} /><small><${Text} value=${reason} /></small>`,
    },
    {
      title: "Node and token",
      width: 150,
      cell: ({ node, token }) => html`<${Text} value=${node} /><small class="mono">${token}</small>`,
    },
    { title: "Age", width: 76, number: true, cell: ({ acquired_at }) => html`<${Age} since=${acquired_at} />` },
    { title: "Ends in", width: 76, number: true, cell: ({ expires_at }) => html`<${Countdown} until=${expires_at} />` },
    { title: "Waiting", cell: (lock) => html`<${Waiters} lock=${lock} />` },
    may("admin") && { actions: true, width: 160, cell: (lock) => html`<${LockActions} lock=${lock} />` },
  ];
  return html`<${Table} label="Locks" columns=${columns} rows=${locks} id=${lockID} whole ...${table} />`;
}
