// Reads the first keys of a line as the tracer writes it, without decoding or parsing the rest.
import type { EventName } from "../../trace/events.js";
import { isStep } from "../formats/check-event.js";
import { Cursor } from "./cursor.js";
import { LINE_START } from "./glued.js";
import type { Line } from "./line.js";
import { type Literal, literal, matches, viewOf } from "./literal.js";
import { Names } from "./names.js";

const STEP = literal(LINE_START.toString());
const TIMESTAMP = literal(',"timestamp":');
const PAYLOAD = literal('","payload":');
const HASH = literal('},"hash":"');
const ENDED_WELL = literal('{"status":"ok"');
const PAUSED = Buffer.from('"paused"');
/** With the tail after it, this leaves room for every comparison that is made without asking. */
const MIN_HEAD = 100;
const ID_LENGTH = 36;
const SECONDS_LENGTH = "1800000000".length;
/** More digits may not add up exactly. */
const MAX_TIME_LENGTH = "1800000000.00000".length;
const COMMA = 44;
const POINT = 46;
const ZERO = 48;
const CLOSE = 125;
/** From the brace that closes the payload to the end of the line. */
const TAIL_LENGTH = HASH.length + 64 + '"}'.length;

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
const EVENTS = new Array<{ name: EventName; text: Literal } | undefined>(256).fill(undefined);
for (const name of NAMES) {
  const text = `,"event":"${name}","trace_id":"`;
  EVENTS[eventSlot(Buffer.from(text), 0)] = { name, text: literal(text) };
}

/** A number below 256 that differs for each of the names, given where the `event` key's comma is. */
function eventSlot(bytes: Buffer, at: number): number {
  return ((bytes[at + 10] as number) + 3 * (bytes[at + 16] as number) + 5 * (bytes[at + 22] as number)) & 255;
}

/** The head of the line last read. One object serves every line, since a large trace has millions. */
export class LineHead {
  step = 0;
  event: EventName = "seal";
  traceId = "";
  /** Stands at the payload's opening brace, and ends after its closing one. */
  readonly cursor = new Cursor();
  payloadStart = 0;
  readonly #ids = new Names();
  #timeAt = 0;
  #timeEnd = 0;

  /**
   * False for a line that has to be parsed: one in another layout or of a rare event, one that looks cut off, and a
   * run's end that may be a pause.
   */
  read({ bytes, start, end }: Line): boolean {
    const { cursor } = this;
    if (bytes !== cursor.bytes) {
      cursor.bytes = bytes;
      cursor.view = viewOf(bytes);
    }
    const { view } = cursor;
    const tail = end - TAIL_LENGTH;
    if (tail - start < MIN_HEAD || bytes[end - 1] !== CLOSE) return false;
    if (!matches(view, start, STEP) || !matches(view, tail, HASH)) return false;
    cursor.at = start + STEP.length;
    const step = cursor.number();
    if (!isStep(step) || !matches(view, cursor.at, TIMESTAMP)) return false;
    const timeAt = cursor.at + TIMESTAMP.length;
    let timeEnd = timeAt + SECONDS_LENGTH;
    while (timeEnd < timeAt + MAX_TIME_LENGTH && bytes[timeEnd] !== COMMA) timeEnd++;
    const event = EVENTS[eventSlot(bytes, timeEnd)];
    if (!event || !matches(view, timeEnd, event.text)) return false;
    const idEnd = timeEnd + event.text.length + ID_LENGTH;
    const id = idEnd < tail && matches(view, idEnd, PAYLOAD) && this.#ids.at(bytes, view, idEnd - ID_LENGTH, idEnd);
    if (!id) return false;
    this.step = step;
    this.event = event.name;
    this.traceId = id;
    this.#timeAt = timeAt;
    this.#timeEnd = timeEnd;
    this.payloadStart = cursor.at = idEnd + PAYLOAD.length;
    cursor.end = tail + 1;
    return (event.name !== "chain_end" && event.name !== "chain_error") || !this.#mayBePause();
  }

  /** NaN where it is no plain number. Most lines are never asked. */
  timestamp(): number {
    const { bytes } = this.cursor;
    const end = this.#timeEnd;
    let value = 0;
    let scale = 0;
    for (let at = this.#timeAt; at < end; at++) {
      const digit = (bytes[at] as number) - ZERO;
      if (digit >= 0 && digit <= 9) {
        value = value * 10 + digit;
        scale *= 10;
      } else if (bytes[at] === POINT && scale === 0) scale = 1;
      else return Number.NaN;
    }
    return value / (scale || 1);
  }

  /** The payload's text. */
  payload(): string {
    return this.cursor.bytes.toString("utf8", this.payloadStart, this.cursor.end);
  }

  #mayBePause(): boolean {
    const { bytes, view, at, end } = this.cursor;
    return !matches(view, at, ENDED_WELL) && bytes.subarray(at, end).includes(PAUSED);
  }
}
