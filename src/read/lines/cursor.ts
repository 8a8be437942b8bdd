// Reads known JSON text straight from a line's bytes. A large trace has millions of lines, so it allocates little.
import { parseJson } from "../../trace/json.js";
import type { Line } from "./line.js";

const WORD = 8;
const QUOTE = 34;
const BACKSLASH = 92;
const POINT = 46;
const ZERO = 48;
/** More digits than this may not add up exactly. */
const MAX_DIGITS = 15;

/** ASCII text of eight characters or more, as the numbers that its bytes make: one comparison checks eight. */
export interface Literal {
  length: number;
  /** Its first byte. */
  initial: number;
  first: number;
  middle: number[];
  /** It may overlap the word before it. */
  last: number;
}

export function literal(text: string): Literal {
  const bytes = Buffer.from(text, "latin1");
  return literalAt(new DataView(bytes.buffer, bytes.byteOffset, bytes.length), 0, bytes.length);
}

function literalAt(view: DataView, at: number, length: number): Literal {
  const middle: number[] = [];
  for (let offset = WORD; offset + WORD < length; offset += WORD) middle.push(view.getFloat64(at + offset, true));
  const last = view.getFloat64(at + length - WORD, true);
  return { length, initial: view.getUint8(at), first: view.getFloat64(at, true), middle, last };
}

export class Cursor {
  at = 0;
  #bytes: Buffer = Buffer.alloc(0);
  #view: DataView = new DataView(new ArrayBuffer(0));
  #start = 0;
  #end = 0;
  #recent = "";

  /** Goes to the start of `line`. */
  open({ bytes, start, end }: Line): void {
    if (bytes !== this.#bytes) {
      this.#bytes = bytes;
      this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    this.at = start;
    this.#start = start;
    this.#end = end;
  }

  holds(at: number, { length, first, last, middle }: Literal): boolean {
    const view = this.#view;
    if (at < this.#start || at + length > this.#end) return false;
    if (view.getFloat64(at, true) !== first || view.getFloat64(at + length - WORD, true) !== last) return false;
    for (let index = 1; (index + 1) * WORD < length; index++) {
      if (view.getFloat64(at + index * WORD, true) !== middle[index - 1]) return false;
    }
    return true;
  }

  /** The ASCII text that comes next. */
  literal(length: number): Literal {
    return literalAt(this.#view, this.at, length);
  }

  /** Moves past `expected` if it comes next. */
  skip(expected: Literal): boolean {
    if (!this.holds(this.at, expected)) return false;
    this.at += expected.length;
    return true;
  }

  /** Moves past a number without sign or exponent. NaN where there is none. */
  number(): number {
    const bytes = this.#bytes;
    const from = this.at;
    let value = 0;
    let scale = 0;
    let at = from;
    for (; at < this.#end; at++) {
      const byte = bytes[at] as number;
      if (byte >= ZERO && byte <= ZERO + 9) {
        value = value * 10 + (byte - ZERO);
        scale *= 10;
      } else if (byte === POINT && scale === 0) scale = 1;
      else break;
    }
    this.at = at;
    if (at === from) return Number.NaN;
    return at - from > MAX_DIGITS ? Number(bytes.toString("latin1", from, at)) : value / (scale || 1);
  }

  /** Moves past the rest of a string whose opening quote has been passed. Returns whether it has escapes. */
  skipString(): boolean {
    const bytes = this.#bytes;
    let escapes = false;
    let at = this.at;
    for (; at < this.#end && bytes[at] !== QUOTE; at++) {
      if (bytes[at] !== BACKSLASH) continue;
      escapes = true;
      at++;
    }
    this.at = at + 1;
    return escapes;
  }

  /** Like `skipString`, and gives the string, or undefined for a damaged one. */
  string(): string | undefined {
    const from = this.at;
    if (!this.skipString()) return this.#bytes.toString("utf8", from, this.at - 1);
    return parseJson(this.#bytes.toString("utf8", from - 1, this.at)) as string | undefined;
  }

  /** Like `string`, for one that is usually the same as the last time. */
  name(): string | undefined {
    const recent = this.#recent;
    const bytes = this.#bytes;
    let same = 0;
    while (same < recent.length && bytes[this.at + same] === recent.charCodeAt(same)) same++;
    if (same === recent.length && bytes[this.at + same] === QUOTE) {
      this.at += same + 1;
      return recent;
    }
    const name = this.string();
    if (name !== undefined && /^[\w ./:@-]*$/.test(name)) this.#recent = name;
    return name;
  }

  /** Moves past the next `expected` on the line. */
  skipToNext(expected: Buffer): boolean {
    const offset = this.#bytes.subarray(this.at, this.#end).indexOf(expected);
    if (offset < 0) return false;
    this.at += offset + expected.length;
    return true;
  }

  /** Moves past the last `expected` that begins from `from` back to `limit`. */
  skipToLast(expected: Literal, from: number, limit: number): boolean {
    const bytes = this.#bytes;
    const { initial } = expected;
    const lowest = Math.max(limit, this.#start);
    for (let at = from; at >= lowest; at--) {
      if (bytes[at] !== initial || !this.holds(at, expected)) continue;
      this.at = at + expected.length;
      return true;
    }
    return false;
  }
}
