import { html } from "../lib/view.js";

const PATHS = {
  overview: "M2 10h3.5L8 4l4 12 2.5-6H18",
  locks: "M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3",
  reservations: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM10 6v4l2.5 2",
  stock: "M10 2.5 17 6v8l-7 3.5L3 14V6zM3 6l7 3.5L17 6M10 9.5v8",
  files: "M10 13V3.5M6.5 7 10 3.5 13.5 7M3.5 12.5v4h13v-4",
  sales: "M11 2.5 4.5 11H10l-1 6.5L15.5 9H10z",
  events: "M7 5h10M7 10h10M7 15h10M3.5 5h.01M3.5 10h.01M3.5 15h.01",
  webhooks: "M17.5 2.5 12 17l-3-6-6-3zM17.5 2.5 9 11",
  keys: "M6.5 10a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM9 11l7.5-7.5M14 6l2.5 2.5",
  docs: "M7 6l-4 4 4 4M13 6l4 4-4 4",
  settings: "M3 6h14M3 14h14M7 3.5v5M13 11.5v5",
  copy: "M7.5 7.5h9v9h-9zM4 12.5h-.5v-9h9V4",
  done: "M4 10.5l4 4 8-9",
};

export const Icon = ({ name }) => html`<svg class="icon" viewBox="0 0 20 20" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;

export const Brand = ({ href }) =>
  html`<a class="brand" href=${href}><img src=${new URL("../icon.svg", import.meta.url)} alt="" width="24" height="24" />stocklock</a>`;
