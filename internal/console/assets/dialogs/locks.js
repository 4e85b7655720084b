import { call, identity, idSegment } from "../lib/api.js";
import { plural } from "../lib/format.js";
import { html, remembered } from "../lib/view.js";
import { ask } from "../ui/dialog.js";
import { Field, MinutesField, SKUsField, seconds, skus, text } from "../ui/fields.js";

// More locks than anyone holds by hand at one time.
const REMEMBERED_LOCKS = 100;

const taken = remembered("locks", []);

/** Every lock's token is listed, but the console uses only those of locks that this browser took. */
export const isMine = (lock) => taken.get().includes(lock.id);

export function takeLock(sku) {
  ask({
    title: "Lock for a count",
    about:
      "New holds on these products wait until the lock ends. Payments and cancellations go on, and counts that you enter here pass through.",
    verb: "Lock",
    body: html`<${SKUsField} value=${sku} />
      <${Field} name="reason" label="Reason" value="stock count" />
      <div class="pair">
        <${Field} name="owner" label="Owner" value=${identity.get().name} maxlength="128" required />
        <${MinutesField} label="Minutes" value="5" />
      </div>`,
    async submit(form, id) {
      const body = {
        skus: skus(form),
        owner: text(form, "owner"),
        reason: text(form, "reason"),
        ttl_seconds: seconds(form),
        wait_seconds: 2,
      };
      const grant = await call("POST", "/v1/locks", { id, body });
      taken.set([grant.id, ...taken.get()].slice(0, REMEMBERED_LOCKS));
      return `Locked ${plural(body.skus.length, "product")}.`;
    },
  });
}

export function renewLock(lock) {
  ask({
    title: `Renew the lock on ${lock.sku}`,
    verb: "Renew",
    body: html`<${MinutesField} label="Minutes from now" value="5" />`,
    async submit(form, id) {
      await call("POST", `/v1/locks/${idSegment(lock.id)}/renew`, {
        id,
        token: lock.token,
        body: { ttl_seconds: seconds(form) },
      });
      return "The lock is renewed.";
    },
  });
}

export function releaseLock(lock) {
  ask({
    title: `Release the lock on ${lock.sku}`,
    about: "This frees every product that was locked with it.",
    verb: "Release",
    async submit(_form, id) {
      await call("DELETE", `/v1/locks/${idSegment(lock.id)}`, { id, token: lock.token });
      return "The lock is released.";
    },
  });
}

export function forceRelease(lock) {
  ask({
    title: `Force the lock on ${lock.sku}`,
    about: `${lock.owner} loses the lock on every product that it covers, and can no longer write through it. Your name and reason are recorded.`,
    verb: "Force release",
    danger: true,
    body: html`<${Field} name="reason" label="Reason" required pattern=".*\\S.*" />`,
    async submit(form, id) {
      await call("DELETE", `/v1/locks/${idSegment(lock.id)}`, { id, query: { reason: text(form, "reason") } });
      return "The lock is released.";
    },
  });
}
