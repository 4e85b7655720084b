// The small pieces that every page is made of.
import { isRefusal, may } from "../lib/api.js";
import { link } from "../lib/route.js";
import { html, useLayoutEffect, useState } from "../lib/view.js";
import { Icon } from "./icon.js";

export function Heading({ title, about, parent, beside, children }) {
  useLayoutEffect(() => {
    document.title = `${title} · stocklock`;
  }, [title]);
  return html`<header class="heading">
    <div>
      <div class="title">${parent && html`<a class="parent" href=${link(parent.toLowerCase())}>${parent}</a>`}<h1>${title}</h1>${beside}</div>
      ${about && html`<p>${about}</p>`}
    </div>
    <div class="actions">${children}</div>
  </header>`;
}

/** A box. `rows` fixes its height, so that a list that grows and shrinks moves nothing below it. */
export const Card = ({ title, aside, rows, children }) => html`<section class="card" aria-label=${title}>
  ${title && html`<header><h2>${title}</h2><div class="aside">${aside}</div></header>`}
  <div class=${rows ? "body fixed" : "body"} style=${rows && { "--rows": rows }}>${children}</div>
</section>`;

export const Empty = ({ title, children }) => html`<div class="empty"><strong>${title}</strong><p>${children}</p></div>`;

export const Failure = ({ error, children }) => html`<div class="failure" role="alert">${error.message} ${children}</div>`;

/** Shows what useLive has: its data, why there is none, or that it is out of date. */
export function Loaded({ live: { data, error, loading }, children }) {
  return html`<div class="loaded" aria-busy=${loading}>
    ${error && data && html`<div class="stale" role="status" title=${error.message}>Out of date. ${error.message}</div>`}
    ${data ? children(data) : error ? html`<${Failure} error=${error}>${!isRefusal(error) && "The console keeps trying."}<//>` : html`<div class="empty waiting">Loading…</div>`}
  </div>`;
}

/** A button that changes something. A key below the role that it needs does not see it. */
export const Action = ({ needs = "admin", kind = "", children, ...rest }) =>
  may(needs) ? html`<button type="button" class="action ${kind}" ...${rest}>${children}</button>` : null;

export const Badge = ({ tone = "", children }) => html`<span class="badge ${tone}">${children}</span>`;

export const Stat = ({ label, tone, note, children }) => html`<div class="stat">
  <dt>${tone && html`<i class="swatch ${tone}" />`}${label}</dt>
  <dd>${children}</dd>
  ${note && html`<dd class="note">${note}</dd>`}
</div>`;

/** Takes [name, value] pairs, and leaves out those with no value. */
export const Facts = ({ facts }) =>
  html`<dl class="facts">${facts.map(([name, value]) => value && html`<div key=${name}><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;

export const Text = ({ value }) => (value ? html`<bdi title=${value}>${value}</bdi>` : html`<span class="muted">–</span>`);

export const ProductLink = ({ sku, kit }) =>
  html`<a class="name" href=${link(kit ? "kit" : "product", { sku })} title=${sku}>${sku}</a>`;

export const OrderLink = ({ id }) => html`<a class="name" href=${link("order", { id })} title=${id}>${id}</a>`;

export function Copy({ text, what }) {
  const [copied, setCopied] = useState(false);
  // Browsers offer the clipboard only over HTTPS and on loopback.
  if (!navigator.clipboard) return null;
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return html`<button type="button" class="bare" aria-label="Copy the ${what}" title=${copied ? "Copied" : `Copy the ${what}`} onClick=${copy} onBlur=${() => setCopied(false)}>
    <${Icon} name=${copied ? "done" : "copy"} />
  </button>`;
}

export const Raw = ({ label, value }) =>
  html`<details class="raw"><summary>${label}</summary><pre>${JSON.stringify(value, null, 2)}</pre></details>`;

/** A thin bar for a share of the largest value in a list. */
export const Meter = ({ value, of, tone }) =>
  html`<div class="bar"><i class=${tone} style=${{ width: `${of > 0 ? (100 * Math.max(0, value)) / of : 0}%` }} /></div>`;
