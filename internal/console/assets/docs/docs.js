import { get } from "../lib/api.js";
import { useTheme } from "../lib/theme.js";
import { html, render, useLayoutEffect, useState } from "../lib/view.js";
import { Brand } from "../ui/icon.js";
import { Empty, Failure } from "../ui/parts.js";
import { Operation, operationsOf } from "./operation.js";
import { Prose } from "./prose.js";
import { Schema } from "./schema.js";

function Reference({ spec }) {
  useTheme();
  const [search, setSearch] = useState("");
  // The target of the link did not exist when the browser looked for it.
  useLayoutEffect(() => document.getElementById(location.hash.slice(1))?.scrollIntoView(), []);

  const matches = (...texts) => texts.join(" ").toLowerCase().includes(search.trim().toLowerCase());
  const operations = operationsOf(spec).filter(({ method, path, summary, description }) =>
    matches(method, path, summary, description),
  );
  operations.sort((a, b) => a.path.split("/").length - b.path.split("/").length);
  const groups = spec.tags
    .map((tag) => ({ ...tag, operations: operations.filter(({ tags }) => tags.includes(tag.name)) }))
    .filter((group) => group.operations.length);

  return html`<div class="shell reference">
    <aside class="side">
      <${Brand} href="/admin" />
      <input type="search" aria-label="Search the calls" placeholder="Search the calls" onInput=${(event) => setSearch(event.target.value)} />
      <nav class="menu" aria-label="Calls">
        ${groups.map(({ name, operations }) => html`<a class="group" href="#${name}">${name}</a>${operations.map(({ operationId, summary }) => html`<a class="call" href="#${operationId}">${summary}</a>`)}`)}
        <a class="group" href="#Schemas">Schemas</a>
      </nav>
    </aside>
    <main data-page="docs">
      <header class="heading">
        <h1>API reference</h1>
        <div class="actions"><a class="button" href="/openapi.json">openapi.json</a><a class="button" href="/admin">Console</a></div>
      </header>
      ${!search && html`<div class="card padded"><${Prose} text=${spec.info.description} /></div>`}
      ${!groups.length && html`<${Empty} title="No call matches">The search looks at methods, paths and descriptions.<//>`}
      ${groups.map(
        ({ name, description, operations }) => html`<section key=${name} class="stack" id=${name}>
        <header><h2>${name}</h2><p class="muted">${description}</p></header>
        ${operations.map((operation) => html`<${Operation} key=${operation.operationId} spec=${spec} operation=${operation} />`)}
      </section>`,
      )}
      <section class="stack" id="Schemas">
        <header><h2>Schemas</h2></header>
        ${Object.entries(spec.components.schemas).map(([name, schema]) => html`<${Schema} spec=${spec} name=${name} schema=${schema} />`)}
      </section>
    </main>
  </div>`;
}

const page = await get("/openapi.json").then(
  (spec) => html`<${Reference} spec=${spec} />`,
  (error) => html`<main class="alone"><${Failure} error=${error} /></main>`,
);
render(page, document.getElementById("root"));
