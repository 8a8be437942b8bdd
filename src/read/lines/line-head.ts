// Reads the first keys of a line as the tracer writes it, without decoding or parsing the rest.
import type { EventName } from "../../trace/events.js";
import { Cursor, type Literal, literal } from "./cursor.js";
import type { Line } from "./line.js";

export const LINE_START = Buffer.from('{"step":');
/** Node searches for fewer than eight bytes without building a table first. */
const ANOTHER_START = LINE_START.subarray(0, 7);
const STEP = literal(LINE_START.toString());
const TIMESTAMP = literal(',"timestamp":');
const EVENT = literal(',"event":"');
const PAYLOAD = literal('","payload":');
const HASH = literal('},"hash":"');
const ENDED_WELL = literal('{"status":"ok"');
const PAUSED = Buffer.from('"paused"');
const ID_LENGTH = 36;
const ID_SLOTS = 1024;
const USUAL_TIME_LENGTH = "1800000000.000".length;
const CLOSE = 125;
/** From the brace that closes the payload to the end of the line. */
const TAIL_LENGTH = HASH.length + 64 + '"}'.length;

/** The commonest first. */
const NAMES: EventName[] = [
  "llm_start",
  "llm_end",
  "tool_start",
  "tool_end",
  "chain_start",
  "chain_end",
  "seal",
  "agent_action",
  "custom",
  "retriever_start",
  "retriever_end",
  "llm_retry",
  "llm_error",
  "tool_error",
  "retriever_error",
  "chain_error",
];
const EVENTS = NAMES.map((name) => ({ name, text: literal(`${name}","trace_id":"`) }));

/** The head of the line last read. One object serves every line, since a large trace has millions. */
export class LineHead {
  step = 0;
  event: EventName = "seal";
  traceId = "";
  /** Stands at the payload's opening brace. */
  readonly cursor = new Cursor();
  /** Where the payload's text begins, and one past its closing brace. */
  payloadStart = 0;
  payloadEnd = 0;
  #timeAt = 0;
  /** Recent ids by a hash of their first bytes, so that runs which take turns are not decoded on every line. */
  readonly #ids = new Array<{ id: string; text: Literal } | undefined>(ID_SLOTS).fill(undefined);

  /**
   * False for a line that has to be parsed: one in another layout or of a rare event, one that looks cut off or holds
   * a second line's start, and a run's end that may be a pause.
   */
  read(line: Line): boolean {
    const { bytes, end } = line;
    const { cursor } = this;
    cursor.open(line);
    if (!cursor.skip(STEP) || bytes[end - 1] !== CLOSE || !cursor.holds(end - TAIL_LENGTH, HASH)) return false;
    this.step = cursor.number();
    if (!cursor.skip(TIMESTAMP)) return false;
    this.#timeAt = cursor.at;
    cursor.at += USUAL_TIME_LENGTH;
    if (!cursor.skip(EVENT)) {
      cursor.at = this.#timeAt;
      cursor.number();
      if (!cursor.skip(EVENT)) return false;
    }
    if (!this.#takeEvent() || !cursor.holds(cursor.at + ID_LENGTH, PAYLOAD)) return false;
    if (!this.#takeId(bytes, cursor.at)) return false;
    cursor.at += ID_LENGTH + PAYLOAD.length;
    this.payloadStart = cursor.at;
    this.payloadEnd = end - TAIL_LENGTH + 1;
    const ends = this.event === "chain_end" || this.event === "chain_error";
    if (ends && !cursor.holds(cursor.at, ENDED_WELL) && bytes.subarray(cursor.at, end).includes(PAUSED)) return false;
    const next = bytes.indexOf(ANOTHER_START, cursor.at + 1);
    return next < 0 || next >= end;
  }

  /** NaN where it is no plain number. Most lines are never asked. */
  timestamp(): number {
    const { cursor } = this;
    const { at } = cursor;
    cursor.at = this.#timeAt;
    const value = cursor.number();
    const isWhole = cursor.holds(cursor.at, EVENT);
    cursor.at = at;
    return isWhole ? value : Number.NaN;
  }

  #takeEvent(): boolean {
    for (const { name, text } of EVENTS) {
      if (!this.cursor.skip(text)) continue;
      this.event = name;
      return true;
    }
    return false;
  }

  #takeId(bytes: Buffer, at: number): boolean {
    let slot = 0;
    for (let offset = 0; offset < 4; offset++) slot = (slot * 31 + (bytes[at + offset] as number)) % ID_SLOTS;
    let known = this.#ids[slot];
    if (!known || !this.cursor.holds(at, known.text)) {
      const id = bytes.toString("latin1", at, at + ID_LENGTH);
      if (!/^[\w-]+$/.test(id)) return false;
      known = { id, text: this.cursor.literal(ID_LENGTH) };
      this.#ids[slot] = known;
    }
    this.traceId = known.id;
    return true;
  }
}
