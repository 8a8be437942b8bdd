import type { Run } from "../trace/run.js";
import { IdRows } from "./id-rows.js";

/** A position counts the bytes of all the inputs, one after another. */
export interface IndexedRun {
  id: string;
  kind: Run["source"];
  startedAt: number | null;
  /** The position and number of its first line, and the position of its last that is no copy. */
  first: number;
  firstLine: number;
  last: number;
  /** Its first line is its first event. */
  inOrder: boolean;
}

const KINDS: Run["source"][] = ["trace", "basic", "messages"];
// Every step from LOW to HIGH has been seen.
const [KIND, STARTED, FIRST, FIRST_LINE, LAST, LOW, HIGH, WIDTH] = [0, 1, 2, 3, 4, 5, 6, 7];
const NO_TIME = -1;

/** A row of numbers for each run, in the order of their first lines. A million objects would fill a small heap. */
export class RunTable {
  readonly #rows = new IdRows();
  readonly ids: readonly string[] = this.#rows.ids;
  /** The steps that came out of turn. */
  readonly #others = new Map<number, Set<number>>();
  #cells = new Float64Array(WIDTH * 64);

  rowOf(id: string): number | undefined {
    return this.#rows.rowOf(id);
  }

  add(id: string, kind: Run["source"], position: number, line: number): number {
    const row = this.#rows.add(id);
    if (row * WIDTH === this.#cells.length) {
      const full = this.#cells;
      this.#cells = new Float64Array(full.length * 2);
      this.#cells.set(full);
    }
    this.#set(row, KIND, KINDS.indexOf(kind));
    this.#set(row, FIRST, position);
    this.#set(row, FIRST_LINE, line);
    this.setStart(row, null);
    this.setLast(row, position);
    return row;
  }

  setStart(row: number, time: number | null): void {
    this.#set(row, STARTED, time ?? NO_TIME);
  }

  lastOf(row: number): number {
    return this.#get(row, LAST);
  }

  setLast(row: number, position: number): void {
    this.#set(row, LAST, position);
  }

  /** Counts an event in, unless it is a copy. Returns whether it gives the best start time so far. */
  takeStep(row: number, step: number, position: number): boolean {
    const low = this.#get(row, LOW);
    const high = this.#get(row, HIGH);
    const others = this.#others.size > 0 ? this.#others.get(row) : undefined;
    if ((step >= low && step <= high) || others?.has(step)) return false;
    this.setLast(row, position);
    if (low === 0) this.#set(row, LOW, step);
    if (low === 0 || step === high + 1) this.#set(row, HIGH, step);
    else this.#others.set(row, (others ?? new Set<number>()).add(step));
    return step === 1 || this.#get(row, STARTED) === NO_TIME;
  }

  /** Orders rows by when their runs began. */
  compare(a: number, b: number): number {
    return this.#get(a, STARTED) - this.#get(b, STARTED) || a - b;
  }

  *runs(rows: Iterable<number>): Generator<IndexedRun> {
    for (const row of rows) {
      const started = this.#get(row, STARTED);
      yield {
        id: this.ids[row] as string,
        kind: KINDS[this.#get(row, KIND)] as Run["source"],
        startedAt: started === NO_TIME ? null : started,
        first: this.#get(row, FIRST),
        firstLine: this.#get(row, FIRST_LINE),
        last: this.#get(row, LAST),
        inOrder: this.#get(row, LOW) === 1,
      };
    }
  }

  #get(row: number, column: number): number {
    return this.#cells[row * WIDTH + column] as number;
  }

  #set(row: number, column: number, value: number): void {
    this.#cells[row * WIDTH + column] = value;
  }
}
