/** Headings with `data-sort` become buttons that sort their table by its cells' `data-value`. */

import { find, html } from "./dom.js";

const NAMES = new Intl.Collator("en", { numeric: true });

export function enableSorting() {
  for (const table of document.querySelectorAll("table")) {
    const headings = [...table.querySelectorAll("th[data-sort]")];
    for (const [column, heading] of headings.entries()) {
      const label = `${heading.getAttribute("data-sort")}: sort`;
      const button = html("button", { type: "button", "aria-label": label }, ...heading.childNodes);
      heading.append(button);
      button.addEventListener("click", () => {
        const before = heading.getAttribute("aria-sort");
        const descending = before ? before === "ascending" : column > 0;
        for (const other of headings) other.removeAttribute("aria-sort");
        heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
        sortRows(table.tBodies[0], column, descending ? -1 : 1);
        sortExports(table);
      });
    }
  }
}

/**
 * The first column holds names. Rows without a figure come last either way.
 * @param {HTMLTableSectionElement} body
 * @param {number} column
 * @param {number} direction
 */
function sortRows(body, column, direction) {
  const rows = [...body.rows].sort((one, other) => {
    const [a, b] = [one.cells[column], other.cells[column]];
    if (!column) return direction * NAMES.compare(a.textContent ?? "", b.textContent ?? "");
    const [x, y] = [a.dataset.value, b.dataset.value];
    return x && y ? direction * (Number(x) - Number(y)) : Number(!x) - Number(!y);
  });
  body.append(...rows);
}

/**
 * Put the table's Markdown and LaTeX in the order of its rows, each of which holds its own lines.
 * @param {HTMLTableElement} table
 */
function sortExports(table) {
  const exports = find(".exports", HTMLElement, table.closest(".data-table") ?? table);
  for (const format of ["markdown", "latex"]) {
    const button = find(`button[data-format=${format}]`, HTMLElement, exports);
    const sorted = [...table.tBodies[0].rows].map((row) => row.dataset[format]);
    const rowLines = new Set(sorted);
    const lines = (button.dataset.copy ?? "").split("\n");
    const text = lines.map((line) => (rowLines.has(line) ? sorted.shift() : line)).join("\n");
    button.dataset.copy = text;
    const link = exports.querySelector(`a[data-format=${format}]`);
    if (!(link instanceof HTMLAnchorElement)) continue;
    URL.revokeObjectURL(link.href);
    link.href = URL.createObjectURL(new Blob([text]));
    delete link.dataset.text;
  }
}
