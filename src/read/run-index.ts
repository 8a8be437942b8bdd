// The first pass: where each run's lines are, so that the second can parse just those and let a run go at its last.
import { isRecord, type JsonObject } from "../trace/json.js";
import { BasicBoundaries } from "./formats/basic-boundaries.js";
import { basicEvent } from "./formats/basic-event.js";
import { eventFault, isStep, refuseNewerFormat } from "./formats/check-event.js";
import { kindOf } from "./formats/kind-of.js";
import { messageLogStart } from "./formats/message-run.js";
import { secondsOf } from "./formats/time.js";
import { mayBeGlued } from "./lines/glued.js";
import type { Input } from "./lines/input.js";
import type { Line } from "./lines/line.js";
import { LineHead } from "./lines/line-head.js";
import { parseLine } from "./lines/parse-line.js";
import { RunTable } from "./run-table.js";
import type { Skimmer } from "./skim/skimmer.js";

export interface IndexedInput {
  input: Input;
  /** The position of its first byte, and one past that of its last line. */
  start: number;
  end: number;
}

const ID_LENGTH = 12;

export class RunIndex {
  readonly inputs: IndexedInput[] = [];
  readonly table = new RunTable();
  /** The rows of the runs that paused. */
  readonly paused = new Set<number>();
  /** The positions of the lines that were parsed because another may be glued to them. */
  readonly glued = new Set<number>();
  /** How many lines, or objects, were recognised. */
  recognised = 0;
  readonly #head = new LineHead();
  readonly #boundaries = new BasicBoundaries();
  readonly #copies = new Map<string, number>();
  #basic: number | undefined;
  #recent = 0;
  readonly #skimmer: Skimmer | undefined;

  constructor(skimmer?: Skimmer) {
    this.#skimmer = skimmer;
  }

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
    if (!head.read(line)) return this.#parse(source, line, position);
    if (mayBeGlued(head.cursor)) {
      this.glued.add(position);
      return this.#parse(source, line, position);
    }
    const known = this.table.ids.length;
    const row = this.#traced(head.traceId, position, line.number);
    if (this.table.takeStep(row, head.step, position)) this.table.setStart(row, secondsOf(head.timestamp()));
    this.#skimmer?.add(row, row === known, head, line.end - line.start, position);
    this.recognised++;
    return null;
  }

  #parse(source: IndexedInput, line: Line, position: number): string | null {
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
    const { table } = this;
    const kind = kindOf(record);
    if (!kind) return "The line is neither a trace event nor a run with messages.";
    this.recognised++;
    if (kind === "messages")
      table.setStart(table.add(this.#idFor(record), kind, position, line), messageLogStart(record));
    else if (kind === "basic") {
      const event = basicEvent(record);
      if (typeof event === "string") return event;
      if (this.#boundaries.begins(event) || this.#basic === undefined) {
        this.#basic = table.add(this.#idFor(record), kind, position, line);
        table.setStart(this.#basic, event.time);
      }
      table.setLast(this.#basic, position);
    } else {
      const { trace_id, step, event, payload } = record;
      if (typeof trace_id !== "string" || !isStep(step)) return eventFault(record);
      const row = this.#traced(trace_id, position, line);
      this.#skimmer?.drop(row);
      if (table.takeStep(row, step, position)) table.setStart(row, secondsOf(record.timestamp));
      const ends = event === "chain_end" || event === "chain_error";
      if (ends && isRecord(payload) && payload.status === "paused") this.paused.add(row);
    }
    return null;
  }

  #traced(id: string, position: number, line: number): number {
    const { table } = this;
    if (table.ids[this.#recent] !== id) this.#recent = table.rowOf(id) ?? table.add(id, "trace", position, line);
    return this.#recent;
  }

  /** Made from the data, so that layout and line ends do not matter, and from how often the same came before. */
  #idFor(record: JsonObject): string {
    const id = shortHash(JSON.stringify(record));
    const copies = this.#copies.get(id) ?? 0;
    this.#copies.set(id, copies + 1);
    return copies === 0 ? id : shortHash(`${id} ${copies}`);
  }
}

function shortHash(text: string): string {
  // Loaded here, since only other programs' logs need it.
  return process.getBuiltinModule("node:crypto").hash("sha256", text).slice(0, ID_LENGTH);
}
