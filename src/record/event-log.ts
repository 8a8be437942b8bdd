import { hash, randomUUID, sign } from "node:crypto";
import { messageOf } from "../errors/message-of.js";
import { warn } from "../errors/warn.js";
import type { Key } from "../settings/keys.js";
import { type EventName, type Payload, type RunHeader, SIGNED_AS, type TraceEvent } from "../trace/events.js";
import type { TraceFile } from "./trace-file.js";

export interface Destination {
  /** Null where events go to the listeners alone. */
  file: TraceFile | null;
  signingKey: Key | null;
  listeners: ((event: TraceEvent) => void)[];
}

const HASH_LENGTH = 64;
const TAIL_LENGTH = ',"hash":""}\n'.length + HASH_LENGTH;
const MAX_BYTES_PER_UNIT = 3;
// Writing is synchronous, so every run can encode its lines in the same buffer.
const scratch = Buffer.allocUnsafeSlow(256 * 1024);

/** One run's numbered, hash-chained lines. */
export class EventLog {
  /** How many events have been lost so far. Whatever they held cannot be referred to. */
  losses = 0;
  readonly #to: Destination;
  /** Joined, so that it is one flat string: a UUID is a tree of pieces, which every line would walk again. */
  readonly #idField = ['","trace_id":"', randomUUID(), '","payload":'].join("");
  #step = 0;
  #head = "";
  #bytes = 0;
  #unreported = 0;
  #reason = "";
  /** Kept until it is in the file, since without it the run has no version. */
  #header: RunHeader | undefined;

  constructor(to: Destination) {
    this.#to = to;
    to.file?.followPath();
  }

  /** Writes one event and returns its number. A lost event keeps its number, so the gap shows. */
  write<Name extends EventName>(event: Name, payload: Payload<Name>): number {
    if (event === "chain_start") this.#header = payload.run;
    else this.#reportLosses();
    if (this.#emit(event, payload, this.#step + 1)) this.#header = undefined;
    else this.#count(this.#to.file?.failure ?? "");
    return ++this.#step;
  }

  /** Counts an event that could not even be put together. */
  lose(reason: string): void {
    this.#step++;
    this.#count(reason);
  }

  seal(): void {
    const { file } = this.#to;
    if (!file) return;
    const before = this.losses;
    this.write("seal", { ...file.link, bytes: this.#bytes });
    if (this.losses === before)
      file.link = { writer: file.link.writer, sequence: file.link.sequence + 1, previous: this.#head };
    // The run may never write again, so the next one to do so reports its losses.
    if (this.#unreported > 0) file.addUnreported(this.#unreported, this.#reason);
    this.#unreported = 0;
  }

  #count(reason: string): void {
    this.losses++;
    this.#unreported++;
    this.#reason = reason;
  }

  #reportLosses(): void {
    const { file } = this.#to;
    const others = file?.unreported;
    if (this.#unreported === 0 && !others) return;
    const reason = this.#unreported > 0 ? this.#reason : (others?.reason ?? "");
    const payload = { count: this.#unreported, other_runs: others?.count, reason, run: this.#header };
    if (!this.#emit("events_lost", payload, this.#step + 1)) return;
    this.#step++;
    this.#unreported = 0;
    this.#header = undefined;
    if (file) file.unreported = null;
  }

  #emit<Name extends EventName>(event: Name, payload: Payload<Name>, step: number): boolean {
    const { file, listeners } = this.#to;
    // The keys' order is part of the format: readers skip lines by their first bytes.
    let line = `{"step":${step},"timestamp":${timestamp()},"event":"${event}${this.#idField}${JSON.stringify(payload)}`;
    if (event === "seal") line = this.#signed(line);
    const written = file === null || this.#append(file, line);
    if (written || event !== "events_lost") for (const listener of listeners) notify(listener, line);
    return written;
  }

  /** Adds the key's id and the signature as the payload's last fields. */
  #signed(line: string): string {
    const { signingKey } = this.#to;
    if (!signingKey) return line;
    const covered = `${line.slice(0, -1)},"key":"${signingKey.id}"`;
    const signature = sign(null, Buffer.from(SIGNED_AS + this.#head + covered), signingKey.key);
    return `${covered},"signature":"${signature.toString("hex")}"}`;
  }

  #append(file: TraceFile, line: string): boolean {
    const from = this.#head.length;
    // Room that stays untouched takes no memory, and counting a large line's bytes would take time.
    const room = from + line.length * MAX_BYTES_PER_UNIT + TAIL_LENGTH;
    const bytes = room <= scratch.length ? scratch : Buffer.allocUnsafeSlow(room);
    // Joining the two would copy a large line once more.
    const end = bytes.write(this.#head) + bytes.write(line, from);
    const digest = hash("sha256", bytes.subarray(0, end), "hex");
    bytes.write(`,"hash":"${digest}"}\n`, end, "latin1");
    if (!file.append(bytes, from, end + TAIL_LENGTH)) return false;
    this.#head = digest;
    this.#bytes += end - from + TAIL_LENGTH - "\n".length;
    return true;
  }
}

/** Always with a fraction and never with a trailing zero, which `jq` or a script would drop, breaking the hash. */
function timestamp(): number {
  const ms = Date.now();
  return (ms % 1000 === 0 ? ms + 1 : ms) / 1000;
}

const failedListeners = new WeakSet<object>();

/** The listener gets a copy of its own, so nothing it does can change the trace or reach the agent. */
function notify(onEvent: (event: TraceEvent) => unknown, line: string): void {
  const failed = (error: unknown): void => {
    if (!failedListeners.has(onEvent)) warn(`The tracer's onEvent listener threw: ${messageOf(error)}`);
    failedListeners.add(onEvent);
  };
  try {
    Promise.resolve(onEvent(JSON.parse(`${line}}`) as TraceEvent)).catch(failed);
  } catch (error) {
    failed(error);
  }
}
