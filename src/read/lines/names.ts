import { type Literal, literalAt, matches, WORD } from "./literal.js";

const SLOT_BITS = 10;
/** Text that needs no escapes, and is the same in every encoding. */
const PLAIN = /^[\w ./:@-]{0,200}$/;

interface Known {
  name: string;
  /** Its bytes, and enough of those before them to make a word. */
  text: Literal;
}

/** Recent ids and names by a hash of their last bytes, so that they are not decoded on every line. */
export class Names {
  readonly #slots = new Array<Known | undefined>(2 ** SLOT_BITS).fill(undefined);
  #last: Known | undefined;

  /** The text of a value that follows its key, or undefined unless it is plain. */
  at(bytes: Buffer, view: DataView, from: number, to: number): string | undefined {
    if (!isAt(this.#last, view, from, to)) this.#last = this.#find(bytes, view, from, to);
    return this.#last?.name;
  }

  #find(bytes: Buffer, view: DataView, from: number, to: number): Known | undefined {
    const slot = Math.imul(view.getInt32(to - 4, true), 0x7feb352d) >>> (32 - SLOT_BITS);
    if (isAt(this.#slots[slot], view, from, to)) return this.#slots[slot];
    const name = bytes.toString("latin1", from, to);
    const length = Math.max(name.length, WORD);
    this.#slots[slot] = PLAIN.test(name) ? { name, text: literalAt(view, to - length, length) } : undefined;
    return this.#slots[slot];
  }
}

function isAt(known: Known | undefined, view: DataView, from: number, to: number): boolean {
  return known?.name.length === to - from && matches(view, to - known.text.length, known.text);
}
