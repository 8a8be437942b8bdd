// Reads the first keys of a line as the tracer writes it, without decoding or parsing the rest.
import type { Line } from "./line.js";

export const LINE_START = Buffer.from('{"step":');
const TIMESTAMP = Buffer.from(',"timestamp":');
const EVENT = Buffer.from(',"event":"');
const TRACE_ID = Buffer.from('","trace_id":"');
const PAYLOAD = Buffer.from('","payload":{');
const HASH = Buffer.from('},"hash":"');
const CHAIN_E = Buffer.from("chain_e");
const PAUSED = Buffer.from('"paused"');
const ID_LENGTH = 36;
const TAIL_LENGTH = HASH.length + 64 + '"}'.length;
const QUOTE = 34;
const COMMA = 44;
const ZERO = 48;
const CLOSE = 125;

/** The head of the line last read. One object serves every line, since a large trace has millions. */
export class LineHead {
  step = 0;
  traceId = "";
  readonly #id = Buffer.alloc(ID_LENGTH);
  #timeStart = 0;
  #timeEnd = 0;

  /**
   * False for a line that has to be parsed: one in another layout, one that looks cut off or holds a second line's
   * start, and a run's end that may be a pause.
   */
  read({ bytes, start, end }: Line): boolean {
    if (end - start < TAIL_LENGTH || !holds(bytes, start, LINE_START)) return false;
    if (bytes[end - 1] !== CLOSE || !holds(bytes, end - TAIL_LENGTH, HASH)) return false;
    let at = start + LINE_START.length;
    let step = 0;
    for (; at < end && bytes[at] !== COMMA; at++) {
      const digit = (bytes[at] as number) - ZERO;
      if (digit < 0 || digit > 9) return false;
      step = step * 10 + digit;
    }
    if (!holds(bytes, at, TIMESTAMP)) return false;
    at += TIMESTAMP.length;
    this.#timeStart = at;
    while (at < end && bytes[at] !== COMMA) at++;
    this.#timeEnd = at;
    if (!holds(bytes, at, EVENT)) return false;
    at += EVENT.length;
    if (holds(bytes, at, CHAIN_E) && bytes.subarray(at, end).includes(PAUSED)) return false;
    while (at < end && bytes[at] !== QUOTE) at++;
    if (!holds(bytes, at, TRACE_ID)) return false;
    at += TRACE_ID.length;
    if (at + ID_LENGTH > end || !holds(bytes, at + ID_LENGTH, PAYLOAD)) return false;
    if (!holds(bytes, at, this.#id) && !this.#takeId(bytes, at)) return false;
    this.step = step;
    const next = bytes.indexOf(LINE_START, at);
    return next < 0 || next >= end;
  }

  /** The timestamp of `line`, which must be the one last read. */
  timestamp(line: Line): number {
    return Number(line.bytes.toString("latin1", this.#timeStart, this.#timeEnd));
  }

  #takeId(bytes: Buffer, at: number): boolean {
    const id = bytes.toString("latin1", at, at + ID_LENGTH);
    if (!/^[\w-]+$/.test(id)) return false;
    for (let index = 0; index < ID_LENGTH; index++) this.#id[index] = bytes[at + index] as number;
    this.traceId = id;
    return true;
  }
}

function holds(bytes: Buffer, at: number, expected: Buffer): boolean {
  for (let index = 0; index < expected.length; index++) if (bytes[at + index] !== expected[index]) return false;
  return true;
}
