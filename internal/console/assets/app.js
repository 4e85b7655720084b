import { showSettings } from "./dialogs/settings.js";
import { get, identity, may, savedKey, signOut } from "./lib/api.js";
import { paused, useLive } from "./lib/live.js";
import { link, route } from "./lib/route.js";
import { loadStatus } from "./lib/status.js";
import { useTheme } from "./lib/theme.js";
import { html, render, useLayoutEffect, useRef } from "./lib/view.js";
import { Events } from "./pages/events.js";
import { Files } from "./pages/files.js";
import { Keys } from "./pages/keys.js";
import { Kit } from "./pages/kit.js";
import { Locks } from "./pages/locks.js";
import { Order } from "./pages/order.js";
import { Overview } from "./pages/overview.js";
import { Product } from "./pages/product.js";
import { Reservations } from "./pages/reservations.js";
import { Sales } from "./pages/sales.js";
import { SignIn } from "./pages/sign-in.js";
import { Stock } from "./pages/stock.js";
import { Webhooks } from "./pages/webhooks.js";
import { Overlays } from "./ui/dialog.js";
import { Brand, Icon } from "./ui/icon.js";
import { Empty, Heading, Loaded } from "./ui/parts.js";
import { useShortcuts } from "./ui/shortcuts.js";

// A page with a `key` is a section of the menu. One with an `of` shows the record that this parameter names.
const PAGES = [
  { page: "overview", title: "Overview", key: "o", view: Overview },
  { page: "locks", title: "Locks", key: "l", view: Locks },
  { page: "reservations", title: "Reservations", key: "r", view: Reservations },
  { page: "stock", title: "Stock", key: "s", view: Stock },
  { page: "files", title: "Files", key: "i", view: Files },
  { page: "sales", title: "Sales", key: "f", view: Sales },
  { page: "events", title: "Events", key: "e", view: Events },
  { page: "webhooks", title: "Webhooks", key: "w", view: Webhooks, needs: "admin" },
  { page: "keys", title: "Keys", key: "k", view: Keys, needs: "admin" },
  { page: "order", under: "reservations", of: "id", view: Order },
  { page: "product", under: "stock", of: "sku", view: Product },
  { page: "kit", under: "stock", of: "sku", view: Kit },
];

const allowed = ({ needs = "read" }) => may(needs);

function Health({ status: { data, error } }) {
  const stopped = paused.use();
  const down = data?.stores.find((store) => !store.healthy);
  const [tone, text] = stopped
    ? ["", "Paused"]
    : error
      ? ["bad", "No answer"]
      : down
        ? ["bad", `${down.name} down`]
        : ["good", "Live"];
  return html`<button type="button" class="health" aria-pressed=${stopped} title=${stopped ? "Resume updates (p)" : "Pause updates (p)"} onClick=${() => paused.set(!stopped)}>
    <i class="dot ${tone}" /><span>${text}</span><small>${stopped ? "Resume" : "Pause"}</small>
  </button>`;
}

function Content({ entry, params, status }) {
  if (!entry || (entry.of && !params[entry.of])) {
    return html`<${Heading} title="Not found" /><${Empty} title="There is no such page">Check the link, or pick a page from the menu.<//>`;
  }
  if (!allowed(entry)) {
    return html`<${Heading} title=${entry.title} /><${Empty} title="This page needs an admin key">Your key has the role “${identity.get().role}”.<//>`;
  }
  return html`<${entry.view} params=${params} status=${status} />`;
}

function Console({ caller }) {
  const { page, params } = route.use();
  const entry = PAGES.find((entry) => entry.page === page);
  const sections = PAGES.filter((entry) => entry.key && allowed(entry));
  const status = useLive(loadStatus, [], page === "overview" || page === "locks" ? 2000 : 10_000);
  const settings = () => showSettings(sections);
  useShortcuts(sections, settings);

  const main = useRef();
  const place = `${page} ${params[entry?.of]}`;
  const first = useRef(true);
  useLayoutEffect(() => {
    if (!first.current) main.current.focus({ preventScroll: true });
    first.current = false;
    document.querySelector(".menu [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
    scrollTo(0, 0);
  }, [place]);

  return html`<div class="shell">
    <button type="button" class="skip" onClick=${() => main.current.focus()}>Skip to the page</button>
    <aside class="side">
      <${Brand} href=${link("overview")} />
      <nav class="menu" aria-label="Pages">
        ${sections.map(({ page: name, title }) => html`<a href=${link(name)} aria-current=${name === (entry?.under ?? page) ? "page" : undefined}><${Icon} name=${name} />${title}</a>`)}
        <a href="/docs"><${Icon} name="docs" />API</a>
      </nav>
      <div class="tools">
        <${Health} status=${status} />
        <button type="button" aria-label="Display and keyboard" title="Display and keyboard (?)" onClick=${settings}><${Icon} name="settings" /></button>
        ${savedKey() && html`<div class="caller"><span title=${caller.name}>${caller.name} · ${caller.role}</span><button type="button" class="bare" onClick=${signOut}>Sign out</button></div>`}
      </div>
    </aside>
    <main ref=${main} tabindex="-1" data-page=${page}><${Content} key=${place} entry=${entry} params=${params} status=${status} /></main>
    <${Overlays} />
  </div>`;
}

function Connecting() {
  const me = useLive(() => get("/v1/me").then(identity.set), []);
  return html`<main class="alone"><${Loaded} live=${me} /></main>`;
}

function App() {
  useTheme();
  const caller = identity.use();
  if (caller === undefined) return html`<${Connecting} />`;
  return caller ? html`<${Console} caller=${caller} />` : html`<${SignIn} />`;
}

render(html`<${App} />`, document.getElementById("root"));
