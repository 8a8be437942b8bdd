// The second pass: the lines of the runs that are wanted.
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { unreadable } from "./find-files.js";
import { isStep } from "./formats/check-event.js";
import { kindOf } from "./formats/kind-of.js";
import { FILE_START, type Line, type Place } from "./lines/line.js";
import { LineHead } from "./lines/line-head.js";
import { type Parsed, parseLine } from "./lines/parse-line.js";
import type { OnProblem } from "./problems.js";
import type { IndexedInput, RunIndex } from "./run-index.js";
import type { IndexedRun } from "./run-table.js";

export interface RunLine extends Parsed {
  file: string;
  line: number;
}

export interface RunLines {
  run: IndexedRun;
  /** In the order of the input and unchecked. Copies are included, up to the run's last new line. */
  lines: RunLine[];
}

/** Gives each of `wanted`, which is in the order of the input, as soon as its last line has been read. */
export async function* linesOfRuns(
  index: RunIndex,
  wanted: Iterable<IndexedRun>,
  report: OnProblem,
): AsyncGenerator<RunLines> {
  const gatherer = new Gatherer(wanted, index.glued, report);
  for (const source of index.inputs) {
    const next = gatherer.upcoming;
    if (gatherer.idle && !(next && next.first < source.end)) continue;
    const from = gatherer.idle && next ? { offset: next.first - source.start, number: next.firstLine } : FILE_START;
    reading: for await (const lines of reread(source, from)) {
      for (const line of lines) {
        const position = source.start + line.offset;
        if (position >= source.end) break reading;
        for (const whole of gatherer.add(source.input.file, line, position)) yield whole;
        if (gatherer.idle && (gatherer.upcoming?.first ?? Infinity) >= source.end) break reading;
      }
    }
    if ((gatherer.upcoming?.first ?? Infinity) < source.end || gatherer.due < source.end) throw changed(source);
  }
}

async function* reread({ input }: IndexedInput, from: Place): AsyncGenerator<Line[]> {
  try {
    yield* input.lines(from);
  } catch (cause) {
    // The first pass has reported a damaged archive.
    if (!(cause as NodeJS.ErrnoException).code?.startsWith("Z_")) throw unreadable(input.file, cause);
  }
}

function changed({ input }: IndexedInput): DecisionTracerError {
  return new DecisionTracerError({
    code: "trace_changed",
    problem: `${input.file} was rotated or rewritten while it was being read.`,
    fix: "Try again.",
  });
}

const NONE: RunLines[] = [];

class Gatherer {
  readonly #wanted: Iterator<IndexedRun, undefined>;
  readonly #glued: Set<number>;
  readonly #report: OnProblem;
  readonly #head = new LineHead();
  readonly #open = new Map<string, RunLines>();
  /** The open runs by the position of their last line. A glued line can end two. */
  readonly #ending = new Map<number, RunLines[]>();
  /** The open runs whose lines carry no id. */
  readonly #unnamed = new Map<string, RunLines>();
  upcoming: IndexedRun | undefined;

  constructor(wanted: Iterable<IndexedRun>, glued: Set<number>, report: OnProblem) {
    this.#glued = glued;
    this.#wanted = wanted[Symbol.iterator]();
    this.upcoming = this.#wanted.next().value;
    this.#report = report;
  }

  get idle(): boolean {
    return this.#open.size === 0;
  }

  /** The position at which the next open run ends. */
  get due(): number {
    return [...this.#ending.keys()].reduce((a, b) => Math.min(a, b), Infinity);
  }

  /** Returns the runs that this line completes. */
  add(file: string, line: Line, position: number): RunLines[] {
    for (let run = this.upcoming; run?.first === position; run = this.upcoming) {
      this.upcoming = this.#wanted.next().value;
      const gathered = { run, lines: [] };
      this.#open.set(run.id, gathered);
      this.#ending.set(run.last, [...(this.#ending.get(run.last) ?? []), gathered]);
      if (run.kind !== "trace") this.#unnamed.set(run.kind, gathered);
    }
    if (this.idle) return NONE;
    this.#take(file, line, position);
    const ended = this.#ending.get(position);
    if (!ended) return NONE;
    this.#ending.delete(position);
    for (const whole of ended) {
      this.#open.delete(whole.run.id);
      if (this.#unnamed.get(whole.run.kind) === whole) this.#unnamed.delete(whole.run.kind);
    }
    return ended;
  }

  #take(file: string, line: Line, position: number): void {
    const plain = this.#head.read(line) && !this.#glued.has(position);
    if (plain && !this.#open.has(this.#head.traceId)) return;
    const { objects, problem } = parseLine(line);
    // The first pass parsed every other line, and has reported it.
    if (plain && problem) this.#report({ file, line: line.number, message: problem });
    for (const { text, record } of objects) {
      const kind = kindOf(record);
      const traced = isStep(record.step) ? this.#open.get(record.trace_id as string) : undefined;
      const owner = kind === "trace" ? traced : kind && this.#unnamed.get(kind);
      owner?.lines.push({ file, line: line.number, text, record });
    }
  }
}
