// The first pass: where each run's lines are, so that the second can parse just those and let a run go at its last.
import { createHash } from "node:crypto";
import { isRecord, type JsonObject } from "../trace/json.js";
import type { Run } from "../trace/run.js";
import { BasicBoundaries } from "./formats/basic-boundaries.js";
import { basicEvent } from "./formats/basic-event.js";
import { eventFault, isStep, refuseNewerFormat } from "./formats/check-event.js";
import { kindOf } from "./formats/kind-of.js";
import { messageLogStart } from "./formats/message-run.js";
import { isSeconds } from "./formats/time.js";
import type { Input } from "./lines/input.js";
import type { Line } from "./lines/line.js";
import { LineHead } from "./lines/line-head.js";
import { parseLine } from "./lines/parse-line.js";

/** A position counts the bytes of all the inputs, one after another. */
export interface IndexedRun {
  id: string;
  kind: Run["source"];
  startedAt: number | null;
  /** The position and number of its first line, and the position of its last that is no copy. */
  first: number;
  firstLine: number;
  last: number;
  /** The steps seen: every one from `low` to `high`, and those that came out of turn. */
  low: number;
  high: number;
  others: Set<number> | null;
}

export interface IndexedInput {
  input: Input;
  /** The position of its first byte, and one past that of its last line. */
  start: number;
  end: number;
}

const ID_LENGTH = 12;

export class RunIndex {
  readonly inputs: IndexedInput[] = [];
  /** In the order of their first lines. */
  readonly runs = new Map<string, IndexedRun>();
  readonly paused = new Set<IndexedRun>();
  /** How many lines, or objects, were recognised. */
  recognised = 0;
  readonly #head = new LineHead();
  readonly #boundaries = new BasicBoundaries();
  readonly #copies = new Map<string, number>();
  #basic: IndexedRun | undefined;
  #recent: IndexedRun | undefined;

  addInput(input: Input): IndexedInput {
    const start = this.inputs.at(-1)?.end ?? 0;
    const indexed = { input, start, end: start };
    this.inputs.push(indexed);
    this.#boundaries.nextFile();
    return indexed;
  }

  /** Returns what is wrong with the line, as far as this pass can see. */
  addLine(source: IndexedInput, line: Line): string | null {
    const position = source.start + line.offset;
    source.end = position + 1;
    const head = this.#head;
    if (head.read(line) && isStep(head.step)) {
      const run = this.#traced(head.traceId, position, line.number);
      if (takeStep(run, head.step, position)) run.startedAt = validTime(head.timestamp(line));
      this.recognised++;
      return null;
    }
    let { objects, problem } = parseLine(line);
    for (const { record } of objects) {
      refuseNewerFormat(record, source.input.file, line.number);
      problem = this.#addRecord(record, position, line.number) ?? problem;
    }
    return problem;
  }

  async close(): Promise<void> {
    await Promise.all(this.inputs.map(({ input }) => input.close()));
  }

  #addRecord(record: JsonObject, position: number, line: number): string | null {
    const kind = kindOf(record);
    if (!kind) return "The line is neither a trace event nor a run with messages.";
    this.recognised++;
    if (kind === "messages") this.#open(this.#idFor(record), kind, position, line).startedAt = messageLogStart(record);
    else if (kind === "basic") {
      const event = basicEvent(record);
      if (typeof event === "string") return event;
      if (this.#boundaries.begins(event) || !this.#basic) {
        this.#basic = this.#open(this.#idFor(record), kind, position, line);
        this.#basic.startedAt = event.time;
      }
      this.#basic.last = position;
    } else {
      const { trace_id, step, event, payload } = record;
      if (typeof trace_id !== "string" || !isStep(step)) return eventFault(record);
      const run = this.#traced(trace_id, position, line);
      if (takeStep(run, step, position)) run.startedAt = validTime(record.timestamp);
      const ends = event === "chain_end" || event === "chain_error";
      if (ends && isRecord(payload) && payload.status === "paused") this.paused.add(run);
    }
    return null;
  }

  #traced(id: string, position: number, line: number): IndexedRun {
    if (this.#recent?.id !== id) this.#recent = this.runs.get(id) ?? this.#open(id, "trace", position, line);
    return this.#recent;
  }

  #open(id: string, kind: Run["source"], first: number, firstLine: number): IndexedRun {
    const run = { id, kind, startedAt: null, first, firstLine, last: first, low: 0, high: 0, others: null };
    this.runs.set(id, run);
    return run;
  }

  /** Made from the data, so that layout and line ends do not matter, and from how often the same came before. */
  #idFor(record: JsonObject): string {
    const id = shortHash(JSON.stringify(record));
    const copies = this.#copies.get(id) ?? 0;
    this.#copies.set(id, copies + 1);
    return copies === 0 ? id : shortHash(`${id} ${copies}`);
  }
}

/** Counts a line in, unless it is a copy. Returns whether it gives the best start time so far. */
function takeStep(run: IndexedRun, step: number, position: number): boolean {
  if ((step >= run.low && step <= run.high) || run.others?.has(step)) return false;
  run.last = position;
  if (run.low === 0) run.low = run.high = step;
  else if (step === run.high + 1) run.high = step;
  else {
    run.others ??= new Set();
    run.others.add(step);
  }
  return step === 1 || run.startedAt === null;
}

function validTime(value: unknown): number | null {
  return isSeconds(value) ? value : null;
}

function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, ID_LENGTH);
}
