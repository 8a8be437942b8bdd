import { FILE_START, type Line, type Place, type Splitter, Unfinished } from "./line.js";

const NEWLINE = 10;
const SPACE = 32;
const QUOTE = 34;
const BACKSLASH = 92;
const OPEN = 123;
const CLOSE = 125;

/** Splits a JSON array, or objects printed over many lines, into its outermost objects. */
export class ObjectSplitter implements Splitter {
  readonly #unfinished = new Unfinished();
  #begun: Place = FILE_START;
  #number = 1;
  #offset = 0;
  #depth = 0;
  #inString = false;
  #escaped = false;
  /** The white space that this line began with, and whether that is all it has had so far. */
  #indent = 0;
  #blank = true;
  /** The indent of the line on which the open object began, and whether a later line went further in. */
  #openIndent = 0;
  #indented = false;
  #cutOff = false;

  push(bytes: Buffer): Line[] {
    const lines: Line[] = [];
    let start = 0;
    const close = (end: number): void => {
      this.#unfinished.add(bytes.subarray(start, end));
      lines.push(this.#unfinished.take(this.#begun));
      this.#depth = 0;
    };
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      if (byte === NEWLINE) this.#newLine();
      else if (this.#inString) {
        this.#inString = this.#escaped || byte !== QUOTE;
        this.#escaped = !this.#escaped && byte === BACKSLASH;
      } else if (byte <= SPACE) {
        if (this.#blank) this.#indent++;
      } else {
        if (this.#blank && this.#depth > 0 && this.#abandons(byte)) close(at);
        this.#blank = false;
        if (byte === QUOTE) this.#inString = true;
        else if (byte === OPEN && this.#depth++ === 0) {
          start = at;
          this.#begin(at);
        } else if (byte === CLOSE && this.#depth > 0 && --this.#depth === 0) close(at + 1);
      }
    }
    if (this.#depth > 0) this.#unfinished.add(bytes.subarray(start));
    this.#offset += bytes.length;
    return lines;
  }

  end(): Line[] {
    return this.#depth > 0 ? [this.#unfinished.take(this.#begun)] : [];
  }

  #begin(at: number): void {
    this.#begun = { number: this.#number, offset: this.#offset + at };
    this.#openIndent = this.#indent;
    this.#indented = false;
    this.#cutOff = false;
  }

  #newLine(): void {
    // No JSON string holds a line break.
    this.#cutOff ||= this.#inString;
    this.#inString = false;
    this.#escaped = false;
    this.#number++;
    this.#indent = 0;
    this.#blank = true;
  }

  /** Whether a line that begins with `byte` starts the next object, which shows that the open one is damaged. */
  #abandons(byte: number): boolean {
    if (this.#indent === this.#openIndent) return byte === OPEN && (this.#cutOff || this.#indented);
    this.#indented ||= this.#indent > this.#openIndent && this.#number === this.#begun.number + 1 && byte === QUOTE;
    return false;
  }
}
