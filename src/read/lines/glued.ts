// A crash can leave half a line, to which another process then appends a whole one. Searching every line for a second
// start would take a sixth of the time of reading, so four bytes in eleven are looked at first.
import type { Cursor } from "./cursor.js";
import { literal, matches } from "./literal.js";

export const LINE_START = Buffer.from('{"step":');

/** The longest text that every event has. Wherever it lies, one of the places that are tried has four of its bytes. */
const MARK = '","trace_id":"';
const MARK_TEXT = literal(MARK);
const STRIDE = MARK.length - 3;
/** No event has less before its mark, or from there to the end of its payload. */
const BEFORE = '{"step":1,"timestamp":0,"event":"'.length;
const AFTER = 36 + '","payload":{}'.length;

/** By the hash of four bytes, how far into the mark they end, or 0. */
const ENDS = new Uint8Array(2 ** 12);
for (let at = 0; at < STRIDE; at++) ENDS[hashAt(new DataView(new TextEncoder().encode(MARK).buffer), at)] = at + 4;

function hashAt(view: DataView, at: number): number {
  return Math.imul(view.getInt32(at, true), 0x7feb352d) >>> 20;
}

/** Whether another event may begin in the payload at which the cursor stands. */
export function mayBeGlued({ bytes, view, at: start, end }: Cursor): boolean {
  const ends = ENDS;
  const last = end - AFTER - 4;
  // Four strides at a time, which halves the cost.
  for (let at = start + BEFORE + STRIDE - 1; at <= last; at += 44) {
    const first = (ends[hashAt(view, at)] as number) | (ends[hashAt(view, at + 11)] as number);
    const second = (ends[hashAt(view, at + 22)] as number) | (ends[hashAt(view, at + 33)] as number);
    if ((first | second) !== 0 && hasMark(view, at)) return bytes.subarray(start, end).includes(LINE_START);
  }
  return false;
}

function hasMark(view: DataView, from: number): boolean {
  for (let at = from; at < from + 4 * STRIDE; at += STRIDE) {
    const into = ENDS[hashAt(view, at)] as number;
    if (into > 0 && matches(view, at + 4 - into, MARK_TEXT)) return true;
  }
  return false;
}
