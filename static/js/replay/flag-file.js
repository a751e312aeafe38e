/** Flags as the table that `--exclude` reads, in `site_builder/formats/selection/flags.py`. */

import { html } from "../dom.js";

/** @import { Flag } from "./flag-store.js" */

const COLUMNS = ["flag", "id", "image", "instruction", "target_centre", "note"];

/**
 * @param {Flag[]} flags
 * @param {string} fileName
 */
export function downloadFlags(flags, fileName) {
  const rows = flags.flatMap(({ names, note }, at) =>
    names.map((name) => [`${at + 1}`, ...name, note]),
  );
  const lines = [COLUMNS, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`);
  // Excel needs the mark to read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  html("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * An apostrophe keeps a spreadsheet from running text as a formula.
 * @param {string} text
 */
function cell(text) {
  const inert = text.trim().replace(/^['=+\-@＝＋－＠]/, "'$&");
  return `"${inert.replaceAll('"', '""')}"`;
}
