import { theme } from "../lib/theme.js";
import { html } from "../lib/view.js";
import { ask } from "../ui/dialog.js";
import { Check, Choice } from "../ui/fields.js";
import { Facts } from "../ui/parts.js";
import { shortcutsOn } from "../ui/shortcuts.js";
import { timeStyle } from "../ui/time.js";

const Preference = ({ state, ...choice }) =>
  html`<${Choice} ...${choice} value=${state.get()} onChange=${(event) => state.set(event.target.value)} />`;

const keys = (...names) => names.map((name) => html`<kbd>${name}</kbd>`);

export function showSettings(sections) {
  ask({
    title: "Display and keyboard",
    body: html`<div class="pair">
        <${Preference} name="theme" label="Theme" state=${theme} choices=${[
          ["system", "As the system"],
          ["light", "Light"],
          ["dark", "Dark"],
        ]} />
        <${Preference} name="times" label="Times" state=${timeStyle} choices=${[
          ["relative", "Relative"],
          ["local", "Local"],
          ["utc", "UTC"],
        ]} />
      </div>
      <${Check} label="Keyboard shortcuts" checked=${shortcutsOn.get()} onChange=${(event) => shortcutsOn.set(event.target.checked)} />
      <div class="shortcuts"><${Facts} facts=${[
        ["Search", keys("/")],
        ["Next, previous row", keys("j", "k")],
        ["Pause, resume", keys("p")],
        ...sections.map(({ title, key }) => [title, keys("g", key)]),
      ]} /></div>`,
  });
}
