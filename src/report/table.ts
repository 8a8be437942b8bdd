import { escapeLine } from "./escape.js";
import { pad, truncate, widthOf } from "./layout.js";
import { paletteOf, type Terminal } from "./terminal.js";

export interface Column<Row> {
  title: string;
  /** Raw text: the table escapes it. */
  cell(row: Row): string;
  align?: "left" | "right";
  /** Lets a narrow terminal cut the column down to this width. Without it, cells stay whole. */
  min?: number;
  /** Lets a narrow terminal leave the column out, the highest number first. */
  drop?: number;
  paint?(cell: string, row: Row): string;
}

const GAP = 2;

/** A heading and one line per row, within the terminal's width as far as `min` and `drop` allow. */
export function renderTable<Row>(columns: Column<Row>[], rows: Row[], terminal: Terminal): string[] {
  const measured = columns.map((column) => {
    const cells = rows.map((row) => escapeLine(column.cell(row)));
    const title = escapeLine(column.title);
    const width = cells.reduce((most, cell) => Math.max(most, widthOf(cell)), widthOf(title));
    return { column, title, cells, width, least: Math.min(width, column.min ?? width) };
  });
  const shown = fit(measured, terminal.width);
  const line = (text: (entry: (typeof shown)[number]) => string, row?: Row): string =>
    shown
      .map((entry, index) => {
        const { align = "left", paint } = entry.column;
        const cut = truncate(text(entry), entry.width);
        const cell = index === shown.length - 1 && align === "left" ? cut : pad(cut, entry.width, align);
        return paint && row !== undefined ? paint(cell, row) : cell;
      })
      .join(" ".repeat(GAP))
      .trimEnd();
  const heading = paletteOf(terminal).dim(line(({ title }) => title));
  return [heading, ...rows.map((row, index) => line(({ cells }) => cells[index] ?? "", row))];
}

function fit<Entry extends { column: { drop?: number }; width: number; least: number }>(
  entries: Entry[],
  width: number,
): Entry[] {
  let shown = entries;
  const total = (key: "width" | "least"): number => shown.reduce((sum, entry) => sum + entry[key] + GAP, -GAP);
  const optional = entries.filter(({ column }) => column.drop !== undefined);
  for (const entry of optional.sort((a, b) => (b.column.drop ?? 0) - (a.column.drop ?? 0))) {
    if (total("least") > width) shown = shown.filter((other) => other !== entry);
  }
  for (let excess = total("width") - width; excess > 0; excess--) {
    const slackest = shown.reduce((a, b) => (b.width - b.least > a.width - a.least ? b : a));
    if (slackest.width === slackest.least) break;
    slackest.width--;
  }
  return shown;
}
