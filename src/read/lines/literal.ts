// Compares known text with a line's bytes, eight at a time, as the numbers that they make.
export const WORD = 8;

/** ASCII text of eight characters or more. */
export interface Literal {
  length: number;
  /** The last may overlap the one before it. */
  words: number[];
}

export function literal(text: string): Literal {
  return literalAt(viewOf(Buffer.from(text)), 0, text.length);
}

export function literalAt(view: DataView, at: number, length: number): Literal {
  const words = new Array<number>(Math.ceil(length / WORD));
  for (let word = 0; word < words.length; word++) {
    words[word] = view.getFloat64(at + Math.min(word * WORD, length - WORD), true);
  }
  return { length, words };
}

/** The view must be long enough. `WORD` is spelt out, since a bundled constant is looked up at every use. */
export function matches(view: DataView, at: number, { length, words }: Literal): boolean {
  const last = words.length - 1;
  for (let word = 0; word < last; word++) if (view.getFloat64(at + word * 8, true) !== words[word]) return false;
  return view.getFloat64(at + length - 8, true) === words[last];
}

export function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
