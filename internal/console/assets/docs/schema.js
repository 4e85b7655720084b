import { count } from "../lib/format.js";
import { html } from "../lib/view.js";
import { Inline, Prose } from "./prose.js";

export const resolve = (spec, node) =>
  node?.$ref
    ? node.$ref
        .split("/")
        .slice(1)
        .reduce((parent, name) => parent[name], spec)
    : node;

export function Type({ schema }) {
  const name = schema.$ref?.split("/").at(-1);
  if (name) return html`<a href="#schema-${name}">${name}</a>`;
  return schema.type === "array"
    ? html`list of <${Type} schema=${schema.items} />`
    : schema.format === "date-time"
      ? "time"
      : schema.type;
}

function bounds(schema) {
  const range = (least, most, unit) =>
    (least ?? most) !== undefined &&
    `${most === undefined ? `At least ${count(least)}` : least === undefined ? `At most ${count(most)}` : `From ${count(least)} to ${count(most)}`}${unit}.`;
  return [
    schema.enum && `One of ${schema.enum.map((value) => `\`${value}\``).join(", ")}.`,
    range(schema.minimum, schema.maximum, ""),
    schema.maxLength && range(schema.minLength, schema.maxLength, " characters"),
    schema.maxItems && range(schema.minItems, schema.maxItems, " items"),
    schema.default !== undefined && `The default is \`${schema.default}\`.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Each field is {name, schema, required?, description?, in?}. */
export const Fields = ({ spec, fields }) =>
  html`<dl class="fields">${fields.map((field) => {
    const schema = resolve(spec, field.schema);
    return html`<div>
    <dt><code>${field.name}</code><small><${Type} schema=${field.schema} />${field.in && `, in the ${field.in}`}${field.required && html`, <b>required</b>`}</small></dt>
    <dd><${Inline} text=${`${field.description ?? schema.description ?? ""} ${bounds(schema)}`} /></dd>
  </div>`;
  })}</dl>`;

export const fieldsOf = ({ properties = {}, required = [] }) =>
  Object.entries(properties)
    .map(([name, schema]) => ({ name, schema, required: required.includes(name) }))
    .sort((a, b) => b.required - a.required);

export const Schema = ({ spec, name, schema }) => html`<article class="card padded" id="schema-${name}">
  <h3><a class="plain" href="#schema-${name}">${name}</a> <span class="muted"><${Type} schema=${schema} /></span></h3>
  <${Prose} text=${`${schema.description ?? ""} ${bounds(schema)}`} />
  ${schema.properties && html`<${Fields} spec=${spec} fields=${fieldsOf(schema)} />`}
</article>`;
