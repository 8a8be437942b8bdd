import { escapeLine } from "../analysis/wording/escape.js";
import { truncate, widthOf } from "./layout.js";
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
/** Most cells are short ASCII that needs neither escaping nor measuring. */
const PLAIN_WORDS = /^[!-~]+(?: [!-~]+){0,40}$/;

/** A heading and one line per row, within the terminal's width as far as `min` and `drop` allow. */
export function renderTable<Row>(columns: Column<Row>[], rows: Row[], terminal: Terminal): string[] {
  return [...tableLines(columns, rows, terminal)];
}

/** The same, a line at a time. */
export function* tableLines<Row>(columns: Column<Row>[], rows: Row[], terminal: Terminal): Iterable<string> {
  const shown = fit(measure(columns, rows), terminal.width);
  const spaces: string[] = [];
  // The heading is at 0.
  const line = (at: number): string => {
    const row = rows[at - 1];
    let text = "";
    let gap = 0;
    for (const { column, cells, widths, width } of shown) {
      const isCut = (widths[at] as number) > width;
      const cell = isCut ? truncate(cells[at] as string, width) : (cells[at] as string);
      const slack = width - (isCut ? widthOf(cell) : (widths[at] as number));
      const before = column.align === "right" ? slack : 0;
      gap += before;
      if (cell !== "") {
        spaces[gap] ??= " ".repeat(gap);
        text += spaces[gap] + (column.paint && row !== undefined ? column.paint(cell, row) : cell);
        gap = 0;
      }
      gap += slack - before + GAP;
    }
    return text;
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
}

/** Row by row, since a long list does not fit the processor's cache. */
function measure<Row>(columns: Column<Row>[], rows: Row[]): Measured<Row>[] {
  const size = rows.length + 1;
  const measured = columns.map((column) => {
    return { column, cells: new Array<string>(size).fill(""), widths: new Uint32Array(size), width: 0 };
  });
  for (let at = 0; at < size; at++) {
    for (const entry of measured) {
      const { column, cells, widths } = entry;
      const raw = at === 0 ? column.title : column.cell(rows[at - 1] as Row);
      const isSame = at > 1 && raw === cells[at - 1];
      const isPlain = isSame || PLAIN_WORDS.test(raw);
      const cell = isPlain ? raw : escapeLine(raw);
      const width = isSame ? (widths[at - 1] as number) : isPlain ? raw.length : widthOf(cell);
      cells[at] = cell;
      widths[at] = width;
      if (width > entry.width) entry.width = width;
    }
  }
  return measured;
}

function fit<Row>(measured: Measured<Row>[], width: number): Measured<Row>[] {
  const entries = measured.map((entry) => ({ ...entry, least: Math.min(entry.width, entry.column.min ?? Infinity) }));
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
