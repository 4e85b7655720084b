// Form fields, and the readers of what was typed into them. The browser owns their values.
import { html } from "../lib/view.js";

const Labelled = ({ label, hint, children }) =>
  html`<label class="field"><span>${label}</span>${children}${hint && html`<small>${hint}</small>`}</label>`;

export const Field = ({ label, hint, value, ...input }) =>
  html`<${Labelled} label=${label} hint=${hint}><input type="text" defaultValue=${value ?? ""} spellcheck=${false} ...${input} /><//>`;

export const NumberField = (props) => html`<${Field} type="number" step="1" ...${props} />`;

export const TimeField = (props) => html`<${Field} type="datetime-local" step="1" ...${props} />`;

export const SKUsField = ({ value = "" }) => html`<${Labelled} label="Products" hint="One SKU on each line.">
  <textarea name="skus" rows="3" required spellcheck=${false} defaultValue=${value} />
<//>`;

/** `choices` are [value, label] pairs. */
export const Choice = ({ label, hint, choices, value, ...select }) => html`<${Labelled} label=${label} hint=${hint}>
  <select ...${select}>${choices.map(([choice, text]) => html`<option value=${choice} defaultSelected=${choice === value}>${text}</option>`)}</select>
<//>`;

export const Check = ({ label, checked, ...input }) =>
  html`<label class="check"><input type="checkbox" defaultChecked=${checked} ...${input} />${label}</label>`;

export const MinutesField = ({ label, value }) =>
  html`<${NumberField} name="minutes" label=${label} value=${value} min="1" max="43200" required />`;

// An empty field is left out of the request. It is never read as zero.
export const text = (form, name) => form.get(name) || undefined;
export const number = (form, name) => text(form, name) && Number(form.get(name));
export const time = (form, name) => text(form, name) && new Date(form.get(name)).toISOString();
export const seconds = (form) => number(form, "minutes") * 60;
export const skus = (form) =>
  form
    .get("skus")
    .split("\n")
    .map((sku) => sku.trim())
    .filter(Boolean);
