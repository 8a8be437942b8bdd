import type { Span } from "./spans/span.js";
import type { Entry, Ledger, Sent } from "./state/ledger.js";

/** One run on its way. */
interface Parcel {
  id: string;
  ledger: Ledger;
  before: Entry;
  sent: Sent;
}

export interface Delivered {
  /** Runs of which the back end accepted all that was sent, and their spans. */
  runs: number;
  spans: number;
  refused: { trace_id: string; reason: string }[];
}

interface Packed extends Parcel {
  spans: number;
  refusal: string | null;
}

/** Under the 1 MB that nginx takes by default. */
const BATCH_BYTES = 900_000;
const BATCH_SPANS = 512;
/** For how long after its receipt a back end may still hold a span in memory alone. */
const DOUBT_MS = 300_000;

/** Gathers spans into requests, and records a run only when all of its spans have been accepted. */
export class Outbox {
  readonly delivered: Delivered = { runs: 0, spans: 0, refused: [] };
  readonly #send: (spans: Span[]) => Promise<string | null>;
  readonly #onFlush: () => void;
  #spans: Span[] = [];
  #bytes = 0;
  /** The runs with spans in the next request, and those that it completes. */
  #aboard = new Set<Packed>();
  #complete: Packed[] = [];
  #recent: { at: number; runs: Packed[] }[] = [];

  constructor(send: (spans: Span[]) => Promise<string | null>, onFlush: () => void) {
    this.#send = send;
    this.#onFlush = onFlush;
  }

  async add(parcel: Parcel, spans: Iterable<Span>): Promise<void> {
    const alone = parcel.before === "refused";
    if (alone) await this.flush();
    const run: Packed = { ...parcel, spans: 0, refusal: null };
    for (const span of spans) {
      const bytes = sizeOf(span);
      if (this.#bytes + bytes > BATCH_BYTES || this.#spans.length >= BATCH_SPANS) await this.flush();
      this.#spans.push(span);
      this.#bytes += bytes;
      this.#aboard.add(run);
      run.spans++;
    }
    this.#complete.push(run);
    if (alone) await this.flush();
  }

  async flush(): Promise<void> {
    const refusal = this.#spans.length > 0 ? await this.#send(this.#spans) : null;
    for (const run of this.#aboard) run.refusal ??= refusal;
    record(this.#complete, (run) => (run.refusal === null ? run.sent : "refused"));
    const accepted = this.#complete.filter((run) => run.refusal === null && run.spans > 0);
    this.#count(accepted, 1);
    for (const { id, refusal: reason } of this.#complete)
      if (reason !== null) this.delivered.refused.push({ trace_id: id, reason });
    this.#recent.push({ at: Date.now(), runs: accepted });
    while ((this.#recent[0]?.at ?? Infinity) < Date.now() - DOUBT_MS) this.#recent.shift();
    [this.#spans, this.#bytes, this.#aboard, this.#complete] = [[], 0, new Set(), []];
    this.#onFlush();
  }

  /** Back ends answer before they store. When one dies, what it has lately accepted is to be sent again. */
  takeBackRecent(): void {
    const runs = this.#recent.splice(0).flatMap((batch) => batch.runs);
    record(runs, ({ before }) => before);
    this.#count(runs, -1);
  }

  #count(runs: Packed[], sign: 1 | -1): void {
    this.delivered.runs += sign * runs.length;
    for (const { spans } of runs) this.delivered.spans += sign * spans;
  }
}

function record(runs: Packed[], entryOf: (run: Packed) => Entry): void {
  for (const ledger of new Set(runs.map((run) => run.ledger)))
    ledger.add(runs.filter((run) => run.ledger === ledger).map((run) => [run.id, entryOf(run)]));
}

function sizeOf({ attributes, status, events }: Span): number {
  let bytes = 200 + Buffer.byteLength(JSON.stringify([status, events]));
  for (const [key, value] of Object.entries(attributes))
    if (value != null) bytes += key.length + Buffer.byteLength(String(value)) + 12;
  return bytes;
}
