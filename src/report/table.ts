import { escapeLine } from "../analysis/wording/escape.js";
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
const SPACES = " ".repeat(GAP);
/** Most cells are short ASCII that needs neither escaping nor measuring. */
const PLAIN_WORDS = /^[!-~]+(?: [!-~]+){0,40}$/;

/** A heading and one line per row, within the terminal's width as far as `min` and `drop` allow. */
export function renderTable<Row>(columns: Column<Row>[], rows: Row[], terminal: Terminal): string[] {
  return [...tableLines(columns, rows, terminal)];
}

/** The same, a line at a time. */
export function* tableLines<Row>(columns: Column<Row>[], rows: Row[], terminal: Terminal): Iterable<string> {
  const shown = fit(
    columns.map((column) => measure(column, rows)),
    terminal.width,
  );
  const last = shown.at(-1);
  // The heading is at 0.
  const line = (at: number): string => {
    const row = rows[at - 1];
    let text = "";
    for (const entry of shown) {
      const { align = "left", paint } = entry.column;
      let cell = entry.cells[at] as string;
      let width = entry.widths[at] as number;
      if (width > entry.width) {
        cell = truncate(cell, entry.width);
        width = widthOf(cell);
      }
      if (entry !== last || align === "right") cell = pad(cell, entry.width, align, width);
      text += paint && row !== undefined ? paint(cell, row) : cell;
      if (entry !== last) text += SPACES;
    }
    return text.trimEnd();
  };
  yield paletteOf(terminal).dim(line(0));
  for (let at = 1; at <= rows.length; at++) yield line(at);
}

interface Measured<Row> {
  column: Column<Row>;
  /** The title, then each row's cell. */
  cells: string[];
  widths: Uint32Array;
  width: number;
  least: number;
}

function measure<Row>(column: Column<Row>, rows: Row[]): Measured<Row> {
  const cells = new Array<string>(rows.length + 1);
  const widths = new Uint32Array(cells.length);
  let width = 0;
  let previous: string | undefined;
  for (let at = 0; at < cells.length; at++) {
    const raw = at === 0 ? column.title : column.cell(rows[at - 1] as Row);
    if (raw === previous) {
      cells[at] = cells[at - 1] as string;
      widths[at] = widths[at - 1] as number;
      continue;
    }
    previous = raw;
    const isPlain = PLAIN_WORDS.test(raw);
    const cell = isPlain ? raw : escapeLine(raw);
    const own = isPlain ? raw.length : widthOf(cell);
    cells[at] = cell;
    widths[at] = own;
    width = Math.max(width, own);
  }
  return { column, cells, widths, width, least: Math.min(width, column.min ?? width) };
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
