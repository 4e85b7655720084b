import { html, useRef } from "../lib/view.js";
import { timeStyle } from "./time.js";

// How long after the pointer last moved over a table its rows stay where they are.
const POINTING_MS = 4000;
// A table with more columns than this turns its rows into blocks where it has little room.
const NARROW_COLUMNS = 4;
// A column with no width of its own gets at least this many pixels. Below that the table scrolls sideways.
const LEAST_WIDTH = 110;

/**
 * Columns are {title, cell, width?, time?, number?, swatch?, actions?, stacked?}.
 * Their widths never depend on the data. In a block, a cell that is stacked "beside" or "across" goes without its title.
 *
 * While someone points at a row, has the keyboard in one or has some selected, rows neither move nor leave: only their
 * values change. A new `edition`, as after a write or for another filter, is shown at once.
 * `whole` says that a row which is no longer listed has ended, and has not merely moved to the next page.
 */
export function Table({ label, columns, rows, id, edition, whole, keep, empty }) {
  const times = timeStyle.use();
  const element = useRef();
  const state = useRef({ rows: [], pointedAt: -Infinity }).current;
  const fresh = new Map(rows.map((row, i) => [id(row, i), row]));
  const inUse =
    keep || performance.now() - state.pointedAt < POINTING_MS || element.current?.querySelector(":focus-visible, details[open]");
  const still = inUse && edition !== undefined && state.edition === edition && state.rows.length > 0;
  state.rows = still ? state.rows.map(([key, row]) => [key, fresh.get(key) ?? row]) : [...fresh];
  state.edition = edition;
  if (!state.rows.length) return empty;

  const behind = still && state.rows.filter(([key]) => fresh.has(key)).length < fresh.size;
  const shown = columns.filter(Boolean);
  const timeWidth = times === "relative" ? 112 : 176;
  const widthOf = (column) => (column.time ? timeWidth : column.width);
  const least = shown.reduce((sum, column) => sum + (widthOf(column) ?? LEAST_WIDTH), 0);
  const classOf = (column) => (column.actions ? "row-actions" : column.number ? "number" : column.stacked);
  return html`<div class="table" ref=${element} onPointerMove=${() => (state.pointedAt = performance.now())} onPointerLeave=${() => (state.pointedAt = -Infinity)}>
    ${behind && html`<div class="stale quiet">New rows wait while you use this list</div>`}
    <table aria-label=${label} class=${shown.length > NARROW_COLUMNS ? "stacks" : undefined} style=${{ "--least": `${least}px` }}>
      <thead><tr>${shown.map(
        (column) => html`<th scope="col" class=${classOf(column)} style=${widthOf(column) && { width: `${widthOf(column)}px` }}>
        ${column.swatch && html`<i class="swatch ${column.swatch}" />`}${column.actions ? html`<span class="unseen">Actions</span>` : column.title}
      </th>`,
      )}</tr></thead>
      <tbody>${state.rows.map(
        ([key, row]) => html`<tr key=${key} class=${whole && !fresh.has(key) ? "ended" : undefined}>
        ${shown.map((column) => html`<td class=${classOf(column)} data-label=${column.title}>${column.cell(row)}</td>`)}
      </tr>`,
      )}</tbody>
    </table>
  </div>`;
}
