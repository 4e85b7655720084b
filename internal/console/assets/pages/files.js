import { Problem, download, jsonLines, may, send } from "../lib/api.js";
import { count, plural, signed } from "../lib/format.js";
import { html, useRef, useState } from "../lib/view.js";
import { Field, TimeField, text, time } from "../ui/fields.js";
import { Icon } from "../ui/icon.js";
import { Action, Badge, Card, Empty, Failure, Heading, Stat, Text } from "../ui/parts.js";
import { Table } from "../ui/table.js";

// The API's limit. Past it the server hangs up in mid-upload, and a browser would not show its answer.
const MAX_FILE_BYTES = 256 << 20;

async function upload(file, query, onProgress) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is larger than 256 MiB. Split it, and import each part.`);
  const response = await send("POST", "/v1/import", { file, query, accept: "application/x-ndjson", signal: null });
  for await (const line of jsonLines(response)) {
    if (line.error) throw new Problem(line.error);
    if (line.result) return line.result;
    onProgress(line);
  }
  throw new Error("The connection ended before the import did.");
}

const ROW = { title: "Row", width: 72, cell: ({ row }) => html`<span class="muted">${row}</span>` };

const CHANGE_COLUMNS = [
  {
    title: "Product",
    cell: ({ sku, before }) =>
      html`<div class="inline"><span class="name"><${Text} value=${sku} /></span>${before === undefined && html`<${Badge} tone="good">new<//>`}</div>`,
  },
  { title: "Location", cell: ({ location }) => html`<${Text} value=${location} />` },
  ROW,
  { title: "Before", width: 110, number: true, cell: ({ before }) => count(before) },
  { title: "After", width: 110, number: true, cell: ({ after }) => count(after) },
  { title: "Change", width: 110, number: true, cell: ({ before = 0, after }) => signed(after - before) },
];

const FAULT_COLUMNS = [
  ROW,
  { title: "Column", width: 120, cell: ({ column }) => html`<${Text} value=${column} />` },
  { title: "What is wrong", cell: ({ detail }) => html`<span class="wraps">${detail}</span>` },
];

function Outcome({ file, result, onApply }) {
  const { dry_run, layout, rows, created, changed, unchanged, skipped, changes } = result;
  const apply = onApply && html`<${Action} kind="primary" onClick=${onApply}>Import this file<//>`;
  return html`<${Card} title=${dry_run ? `Preview of ${file.name}` : `Imported ${file.name}`} aside=${apply}>
    <div class="padded">
      <p class="muted" role="status">${plural(rows, "row")} in the ${layout} layout.${onApply && " The import starts when you say so."}
        ${changes.length < created + changed && ` The first ${count(changes.length)} changes are listed.`}</p>
      <dl class="stats">
        <${Stat} label=${dry_run ? "To create" : "Created"}>${count(created)}<//>
        <${Stat} label=${dry_run ? "To change" : "Changed"}>${count(changed)}<//>
        <${Stat} label="Left alone">${count(unchanged)}<//>
        <${Stat} label="Skipped">${count(skipped)}<//>
      </dl>
    </div>
    <${Table} label="Changes" columns=${CHANGE_COLUMNS} rows=${changes} id=${(_change, i) => i} />
  <//>`;
}

function DropArea({ file, disabled, onFile }) {
  const [over, setOver] = useState(false);
  const hover = (event) => {
    event.preventDefault();
    setOver(event.type === "dragover");
  };
  const take = ([chosen]) => chosen && !disabled && onFile(chosen);
  function dropped(event) {
    hover(event);
    take(event.dataTransfer.files);
  }
  function picked({ target }) {
    take(target.files);
    target.value = ""; // so that the same file can be picked again once it is corrected
  }
  return html`<label class=${over ? "drop over" : "drop"} onDragOver=${hover} onDragLeave=${hover} onDrop=${dropped}>
    <input type="file" class="unseen" onChange=${picked} />
    <${Icon} name="files" />
    <strong>${file?.name ?? "Drop a stock file here, or choose one"}</strong>
    <span class="muted">CSV or xlsx, plain or from Shopify, Magento or WooCommerce. You see a preview first.</span>
  </label>`;
}

function Import() {
  const options = useRef();
  const [{ file, query, progress, result, error }, setState] = useState({});

  async function run(file, query, preview) {
    const show = (state) => setState({ file, query, ...state });
    show({ progress: { phase: "sending" } });
    try {
      show({ result: await upload(file, { ...query, dry_run: !preview }, (progress) => show({ progress })) });
    } catch (error) {
      show({ error, result: preview });
    }
  }
  function check(file) {
    const form = new FormData(options.current);
    run(file, {
      location: text(form, "location"),
      sheet: text(form, "sheet"),
      encoding: text(form, "encoding"),
      as_of: time(form, "as_of"),
    });
  }
  // The preview's time is kept, so that sales since then count, and so that a second try is safe.
  const apply = () => run(file, { ...query, as_of: result.as_of }, result);

  return html`<${Card} title="Import">
      <div class="padded">
        <${DropArea} file=${file} disabled=${progress} onFile=${check} />
        <form ref=${options} onChange=${() => file && check(file)} onSubmit=${(event) => event.preventDefault()}>
          <fieldset class="options" disabled=${Boolean(progress)}>
            <${Field} name="location" label="Location" hint="For rows that name none." />
            <${TimeField} name="as_of" label="Counted at" hint="Sales since then are applied on top." />
            <${Field} name="sheet" label="Sheet" hint="Of a workbook with several." />
            <${Field} name="encoding" label="Encoding" placeholder="utf-8" hint="Such as windows-1252." />
          </fieldset>
        </form>
        ${
          progress &&
          html`<label class="field" aria-busy="true"><span>${progress.phase}… ${progress.done > 0 && plural(progress.done, "row")}</span>
          ${progress.total ? html`<progress key="known" max=${progress.total} value=${progress.done} />` : html`<progress />`}</label>`
        }
        ${error && html`<${Failure} error=${error}>${result && "It is safe to import this file again from here."}<//>`}
      </div>
      ${error?.rows && html`<${Table} label="Bad rows" columns=${FAULT_COLUMNS} rows=${error.rows} id=${(_row, i) => i} />`}
    <//>
    ${result && html`<${Outcome} file=${file} result=${result} onApply=${result.dry_run && apply} />`}`;
}

export function Files() {
  const [{ busy, error }, setExport] = useState({});
  function save(format) {
    if (busy) return;
    setExport({ busy: format });
    download("/v1/export", { format }, `stock.${format}`).then(
      () => setExport({}),
      (error) => setExport({ error }),
    );
  }
  return html`<${Heading} title="Files" about="Export the stock, edit it, and import it again. Rows that you leave alone do not undo later sales.">
      ${[
        ["csv", "CSV"],
        ["xlsx", "xlsx"],
      ].map(
        ([format, name]) =>
          html`<button type="button" aria-disabled=${Boolean(busy)} onClick=${() => save(format)}>${busy === format ? "Exporting…" : `Export ${name}`}</button>`,
      )}
    <//>
    ${error && html`<${Failure} error=${error} />`}
    ${may("admin") ? html`<${Import} />` : html`<${Card}><${Empty} title="Importing needs an admin key">Your key can export.<//><//>`}`;
}
