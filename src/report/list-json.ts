// `list --json`: an array with one run on each line. Rows are bytes, which a long list holds outside the heap.
import type { ListedRun } from "../analysis/chain/run-summary.js";
import type { Harness } from "../trace/run.js";
import { escapeJson } from "./escape-json.js";

/** A run's JSON in two parts. Runs with the same harness share the second, which is often most of it. */
export interface JsonRow {
  own: Buffer;
  harness: Buffer;
}

const [OPEN, NEXT] = [Buffer.from("[\n"), Buffer.from(",\n")];

export class JsonRows {
  /** The size of all that it has made. */
  bytes = 0;
  readonly #harnesses = new WeakMap<Harness, Buffer>();

  /** The run must have been redacted. */
  of({ facts, harness }: ListedRun): JsonRow {
    let shared = this.#harnesses.get(harness);
    if (!shared) {
      shared = this.#encode(`,"harness":${JSON.stringify(harness)}}`);
      this.#harnesses.set(harness, shared);
    }
    return { own: this.#encode(JSON.stringify(facts).slice(0, -1)), harness: shared };
  }

  #encode(json: string): Buffer {
    const bytes = Buffer.from(escapeJson(json));
    this.bytes += bytes.length;
    return bytes;
  }
}

export async function* jsonArray(batches: AsyncIterable<JsonRow[]> | JsonRow[][]): AsyncGenerator<Buffer[]> {
  let before = OPEN;
  for await (const batch of batches) {
    const pieces: Buffer[] = [];
    for (const { own, harness } of batch) {
      pieces.push(before, own, harness);
      before = NEXT;
    }
    yield pieces;
  }
  yield [Buffer.from(before === OPEN ? "[]\n" : "\n]\n")];
}
