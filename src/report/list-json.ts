// `list --json`: an array with one run on each line. Rows are bytes, which a long list holds outside the heap.
import type { ListedRun } from "../analysis/chain/run-summary.js";
import { escapeJson } from "./escape-json.js";
import { PRINTABLE_ASCII } from "./layout.js";

/** A run's JSON in parts. Runs share a harness, or at least its tools, which are often most of it. */
export interface JsonRow {
  own: Buffer;
  harness: Buffer;
  tools: Buffer;
}

const NO_TOOLS = {};
const [OPEN, NEXT] = [Buffer.from("[\n"), Buffer.from(",\n")];

export class JsonRows {
  /** How many rows it has made, and their size. */
  count = 0;
  bytes = 0;
  readonly #shared = new WeakMap<object, Buffer>();

  /** The run must have been redacted. */
  of({ facts, harness }: ListedRun): JsonRow {
    this.count++;
    return {
      own: this.#encode(unclosed(facts)),
      harness: this.#once(harness, () => `,"harness":${unclosed({ ...harness, tools: undefined })}`),
      tools: this.#once(harness.tools ?? NO_TOOLS, () => `,"tools":${JSON.stringify(harness.tools)}}}`),
    };
  }

  #once(key: object, json: () => string): Buffer {
    let bytes = this.#shared.get(key);
    if (!bytes) {
      bytes = this.#encode(json());
      this.#shared.set(key, bytes);
    }
    return bytes;
  }

  #encode(json: string): Buffer {
    const bytes = PRINTABLE_ASCII.test(json) ? Buffer.from(json, "latin1") : Buffer.from(escapeJson(json));
    this.bytes += bytes.length;
    return bytes;
  }
}

function unclosed(object: object): string {
  return JSON.stringify(object).slice(0, -1);
}

export async function* jsonArray(batches: AsyncIterable<JsonRow[]> | JsonRow[][]): AsyncGenerator<Buffer[]> {
  let before = OPEN;
  for await (const batch of batches) {
    const pieces: Buffer[] = [];
    for (const { own, harness, tools } of batch) {
      pieces.push(before, own, harness, tools);
      before = NEXT;
    }
    yield pieces;
  }
  yield [Buffer.from(before === OPEN ? "[]\n" : "\n]\n")];
}
