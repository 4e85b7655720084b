// Controls whose state is the page's link.
import { here, refine, route } from "../lib/route.js";
import { html, useLayoutEffect, useRef } from "../lib/view.js";

export const PAGE_SIZE = 50;
// Long enough that a word typed at speed is one query.
const TYPING_MS = 250;

export function Search({ param, label }) {
  const value = route.use().params[param] ?? "";
  const input = useRef();
  const typing = useRef({}).current;
  useLayoutEffect(() => {
    if (!typing.timer && value !== typing.sent) input.current.value = value;
    typing.sent = undefined;
  }, [value]);
  useLayoutEffect(() => () => clearTimeout(typing.timer), []);

  function apply() {
    clearTimeout(typing.timer);
    Object.assign(typing, { timer: undefined, sent: input.current.value });
    refine({ [param]: typing.sent });
  }
  function typed() {
    clearTimeout(typing.timer);
    typing.timer = setTimeout(apply, TYPING_MS);
  }
  return html`<input ref=${input} type="search" name=${param} aria-label=${label} placeholder=${label} autocomplete="off" spellcheck=${false}
    onInput=${typed} onKeyDown=${(event) => event.key === "Enter" && apply()} />`;
}

/** `choices` are [value, label] pairs. The default's value is "". */
export function Tabs({ param, label, choices }) {
  const chosen = route.use().params[param] ?? "";
  return html`<nav class="tabs" aria-label=${label}>
    ${choices.map(([value, text]) => html`<a href=${here({ [param]: value })} aria-current=${value === chosen ? "true" : undefined}>${text}</a>`)}
  </nav>`;
}

// The API's cursors only lead forward, so the way back is remembered.
const cameFrom = new Map();

export function Pager({ next }) {
  const { after = "" } = route.use().params;
  if (!after && !next) return null;
  const toTop = (event) => event.target.href && event.currentTarget.closest(".card, main").scrollIntoView();
  const forward = () => cameFrom.set(here({ after: next }), after);
  const previous = cameFrom.get(here({ after }));
  return html`<nav class="pager" aria-label="Pages" onClick=${toTop}>
    ${after && html`<a class="button" href=${here({})}>First</a>`}
    ${previous && html`<a class="button" href=${here({ after: previous })}>Previous</a>`}
    ${next && html`<a class="button" href=${here({ after: next })} onClick=${forward}>Next</a>`}
  </nav>`;
}
