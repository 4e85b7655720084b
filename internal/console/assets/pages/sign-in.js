import { signIn } from "../lib/api.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/view.js";
import { Check, Field } from "../ui/fields.js";
import { Brand } from "../ui/icon.js";
import { Failure } from "../ui/parts.js";

export function SignIn() {
  const [error, setError] = useState();
  const form = useRef();
  useLayoutEffect(() => form.current.elements.secret.focus(), []);
  function submit(event) {
    event.preventDefault();
    const { secret, keep } = form.current.elements;
    signIn(secret.value.trim(), keep.checked).catch((error) =>
      setError(error.status === 401 ? new Error("That key is wrong, or was revoked.") : error),
    );
  }
  return html`<main class="alone" data-page="sign-in">
    <form class="card" method="post" ref=${form} onSubmit=${submit}>
      <${Brand} />
      <h1>Sign in</h1>
      <${Field} type="password" name="secret" label="API key" required autocomplete="current-password" hint="The server's admin key, or a key that an admin made for you." />
      <${Check} name="keep" label="Stay signed in on this browser" checked />
      ${error && html`<${Failure} error=${error} />`}
      <button type="submit" class="primary">Sign in</button>
    </form>
  </main>`;
}
