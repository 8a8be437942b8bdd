// Reads known JSON text straight from a line's bytes. A large trace has millions of lines, so it allocates little.
import { parseJson } from "../../trace/json.js";
import { type Literal, matches, viewOf } from "./literal.js";
import { Names } from "./names.js";

const QUOTE = 34;
const COMMA = 44;
const ZERO = 48;
const BACKSLASH = 92;
/** More digits than this may not add up exactly. */
const MAX_DIGITS = 15;

export class Cursor {
  bytes: Buffer = Buffer.alloc(0);
  view: DataView = viewOf(this.bytes);
  at = 0;
  /** Nothing from here on is read. */
  end = 0;
  readonly #names = new Names();

  /** Moves past `expected` if it comes next. */
  skip(expected: Literal): boolean {
    const after = this.at + expected.length;
    if (after > this.end || !matches(this.view, this.at, expected)) return false;
    this.at = after;
    return true;
  }

  /** Moves past a number without sign or exponent. -1 where there is none, or it is too long. */
  number(): number {
    const { bytes, at: from } = this;
    let value = 0;
    let at = from;
    for (let digit = (bytes[at] as number) - ZERO; digit >= 0 && digit <= 9; digit = (bytes[++at] as number) - ZERO) {
      value = value * 10 + digit;
    }
    this.at = at;
    return at === from || at - from > MAX_DIGITS ? -1 : value;
  }

  /** Moves past the rest of a short string whose opening quote has been passed. */
  skipString(): void {
    const { bytes, end } = this;
    let { at } = this;
    while (at < end && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
    this.at = at + 1;
  }

  /** Like `skipString`, and gives the string, or undefined for a damaged one. */
  string(): string | undefined {
    const { bytes, at: from } = this;
    // The line's hash has a quote, if nothing before it does.
    const quote = bytes.indexOf(QUOTE, from);
    const text = bytes.toString("utf8", from, quote);
    this.at = quote + 1;
    if (!text.includes("\\")) return text;
    this.at = from;
    this.skipString();
    return parseJson(bytes.toString("utf8", from - 1, this.at)) as string | undefined;
  }

  /** Like `string`, for one that comes again and again. */
  name(): string | undefined {
    const from = this.at;
    this.skipString();
    const name = this.at <= this.end ? this.#names.at(this.bytes, this.view, from, this.at - 1) : undefined;
    if (name !== undefined) return name;
    this.at = from;
    return this.string();
  }

  /** Moves past the next `expected`. */
  skipToNext(expected: Buffer): boolean {
    const offset = this.bytes.subarray(this.at, this.end).indexOf(expected);
    if (offset < 0) return false;
    this.at += offset + expected.length;
    return true;
  }

  /** Moves past the last `key`, with the comma before it, that begins `near` to `far` bytes before the end. */
  skipToLast(key: Literal, near: number, far: number): boolean {
    const { bytes, view, end } = this;
    const lowest = Math.max(this.at, end - far);
    for (let at = end - near; at >= lowest; at--) {
      if (bytes[at] !== COMMA || !matches(view, at, key)) continue;
      this.at = at + key.length;
      return true;
    }
    return false;
  }
}
