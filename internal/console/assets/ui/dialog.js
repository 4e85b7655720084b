// Dialogs live outside the pages, so no refresh can close one or touch what was typed into it.
import { newID } from "../lib/api.js";
import { reload } from "../lib/live.js";
import { html, shared, useEffect, useLayoutEffect, useRef, useState } from "../lib/view.js";
import { Copy, Failure } from "./parts.js";

const NOTICE_MS = 5000;

const opened = shared(null);
const notice = shared(null);

/**
 * Opens a dialog of {title, about?, body?, verb?, danger?, submit?}. submit(form, id) gets the FormData and an
 * idempotency key, which stays the same however often the button is pressed. It returns a sentence to show, or throws.
 */
export const ask = (dialog) => opened.set({ ...dialog, id: newID() });

export const notify = (text) => notice.set({ text });

export function Overlays() {
  const dialog = opened.use();
  const shown = notice.use();
  useEffect(() => {
    const timer = setTimeout(() => notice.set(null), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  useEffect(() => {
    const close = () => opened.set(null);
    addEventListener("popstate", close);
    return () => {
      removeEventListener("popstate", close);
      close();
    };
  }, []);
  return html`${dialog && html`<${Dialog} key=${dialog.id} dialog=${dialog} />`}<div class="notice" role="status">${shown?.text}</div>`;
}

function Dialog({ dialog }) {
  const { id, title, about, body, verb, danger, submit } = dialog;
  const element = useRef();
  const sending = useRef(false);
  const [{ busy, error }, setProgress] = useState({});
  useLayoutEffect(() => element.current.showModal(), []);

  async function send(event) {
    event.preventDefault();
    if (sending.current) return;
    sending.current = true;
    setProgress({ busy: true });
    try {
      const outcome = await submit(new FormData(event.currentTarget), id);
      if (outcome) notify(outcome);
      element.current?.close();
    } catch (error) {
      setProgress({ error });
      if (!element.current?.open) notify(`${title}: ${error.message}`);
    }
    sending.current = false;
    reload();
  }

  return html`<dialog ref=${element} aria-labelledby="dialog-title" onClose=${() => opened.get() === dialog && opened.set(null)}>
    <form onSubmit=${send} autocomplete="off">
      <h2 id="dialog-title">${title}</h2>
      ${about && html`<p>${about}</p>`}
      ${body}
      ${error && html`<${Failure} error=${error} />`}
      <footer>
        <button type="button" onClick=${() => element.current.close()}>Close</button>
        ${submit && html`<button type="submit" class=${danger ? "primary danger" : "primary"} aria-disabled=${busy}>${busy ? "Working…" : verb}</button>`}
      </footer>
    </form>
  </dialog>`;
}

export function showSecret(title, about, secret) {
  ask({ title, about, body: html`<div class="secret"><code>${secret}</code><${Copy} text=${secret} what="secret" /></div>` });
}
