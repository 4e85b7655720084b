// The Markdown that the OpenAPI document uses: paragraphs, lists, `code` and **bold**.
import { html } from "../lib/view.js";

export const Inline = ({ text = "" }) =>
  text.split(/(`[^`]+`|\*\*[^*]+\*\*)/).map((part, i) => {
    if (i % 2 === 0) return part;
    return part.startsWith("`") ? html`<code>${part.slice(1, -1)}</code>` : html`<strong>${part.slice(2, -2)}</strong>`;
  });

export const Prose = ({ text = "" }) =>
  text
    .split("\n\n")
    .filter(Boolean)
    .map((block) =>
      block.startsWith("- ")
        ? html`<ul>${block
            .split(/^- /m)
            .slice(1)
            .map((item) => html`<li><${Inline} text=${item} /></li>`)}</ul>`
        : html`<p><${Inline} text=${block} /></p>`,
    );
