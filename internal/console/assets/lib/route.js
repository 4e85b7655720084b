// All that a page shows is in the fragment, as in #/stock?q=mug, so every view is a link.
import { queryString } from "./api.js";
import { shared } from "./view.js";

function current() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { page: page || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = shared(current());
addEventListener("hashchange", () => route.set(current()));

export const link = (page, params) => `#/${page}${queryString(params)}`;

export function go(page, params) {
  location.hash = link(page, params);
}

/** A link to this page with some parameters changed. It starts at the top of the list, unless they name a cursor. */
export function here(changes) {
  const { page, params } = route.get();
  return link(page, { ...params, after: "", ...changes });
}

/** Changes a filter without adding a step to the browser's history. */
export const refine = (changes) => location.replace(here(changes));
