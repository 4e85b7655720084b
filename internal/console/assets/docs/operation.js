import { html } from "../lib/view.js";
import { Badge, Copy } from "../ui/parts.js";
import { Inline, Prose } from "./prose.js";
import { Fields, Type, fieldsOf, resolve } from "./schema.js";

const TONES = { post: "good", get: "pre", put: "warn", delete: "bad" };

export const operationsOf = (spec) =>
  Object.entries(spec.paths).flatMap(([path, item]) =>
    Object.keys(TONES)
      .filter((method) => item[method])
      .map((method) => ({
        ...item[method],
        path,
        method,
        parameters: [...(item.parameters ?? []), ...(item[method].parameters ?? [])].map((parameter) => resolve(spec, parameter)),
      })),
  );

function curl({ method, path, parameters, requestBody, "x-role": role }, body) {
  const query = parameters
    .filter((parameter) => parameter.in === "query" && parameter.required)
    .map(({ name }) => `${name}={${name}}`)
    .join("&");
  const url = `${location.origin}${path}${query && `?${query}`}`.replace(
    /\{(\w+)\}/g,
    (_match, name) => `$${name.toUpperCase()}`,
  );
  return [
    `curl${method === "get" ? "" : ` -X ${method.toUpperCase()}`} "${url}"`,
    role !== "public" && '-H "Authorization: Bearer $KEY"',
    body && "-H 'Content-Type: application/json'",
    body ? `-d ${body.example ? `'${JSON.stringify(body.example)}'` : "@body.json"}` : requestBody && "--data-binary @stock.csv",
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

const Responses = ({ spec, entries }) =>
  html`<dl class="fields">${entries.map(([status, reference]) => {
    const { description, content = {} } = resolve(spec, reference);
    return html`<div>
    <dt><code>${status}</code>${Object.entries(content).map(([type, { schema }]) => html`<small>${schema.$ref ? html`<${Type} schema=${schema} />` : type}</small>`)}</dt>
    <dd><${Inline} text=${description} /></dd>
  </div>`;
  })}</dl>`;

export function Operation({ spec, operation }) {
  const { operationId, method, path, summary, description, parameters, requestBody, responses } = operation;
  const body = resolve(spec, requestBody?.content["application/json"]?.schema);
  const answers = Object.entries(responses);
  const errors = answers.filter(([status]) => status >= 400);
  const example = curl(operation, body);
  return html`<article class="card padded" id=${operationId}>
    <h3><a class="plain" href="#${operationId}">${summary}</a></h3>
    <div class="inline"><${Badge} tone=${TONES[method]}>${method.toUpperCase()}<//><code class="path">${path}</code><span class="muted">role: ${operation["x-role"]}</span></div>
    <${Prose} text=${description} />
    ${parameters.length > 0 && html`<h4>Parameters</h4><${Fields} spec=${spec} fields=${parameters} />`}
    ${body && html`<h4>Body${!requestBody.required && " (optional)"}</h4><${Prose} text=${body.description} /><${Fields} spec=${spec} fields=${fieldsOf(body)} />`}
    <h4>Answers</h4>
    <${Responses} spec=${spec} entries=${answers.filter(([status]) => status < 400)} />
    <details><summary>Errors: ${errors.map(([status]) => status).join(", ")}</summary><${Responses} spec=${spec} entries=${errors} /></details>
    <div class="example"><pre>${example}</pre><${Copy} text=${example} what="command" /></div>
  </article>`;
}
