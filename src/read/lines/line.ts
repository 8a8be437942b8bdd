export const MAX_LINE_BYTES = 128 * 2 ** 20;

/** One line, or one object of a pretty-printed file: `bytes` from `start` to `end`, not yet decoded. */
export interface Line {
  bytes: Buffer;
  start: number;
  end: number;
  /** The line it begins on, from 1. */
  number: number;
  /** Where it begins in the uncompressed file. */
  offset: number;
  /** It was past the limit, and its bytes were not kept. */
  tooLong: boolean;
}

/** A place to begin reading: the start of a line. */
export type Place = Pick<Line, "number" | "offset">;

export const FILE_START: Place = { number: 1, offset: 0 };

/** Cuts a stream of bytes into lines. The result does not depend on where the chunks end. */
export interface Splitter {
  /** The lines that this chunk completes. They share its memory. */
  push(chunk: Buffer): Line[];
  /** What was left without an end. A reader that follows a growing file never calls this. */
  end(): Line[];
}

/** The start of a line that earlier chunks held. It is copied, since their memory is used again. */
export class Unfinished {
  size = 0;
  #parts: Buffer[] = [];

  add(part: Buffer): void {
    this.size += part.length;
    if (this.size > MAX_LINE_BYTES) this.#parts = [];
    else this.#parts.push(Buffer.from(part));
  }

  take({ number, offset }: Place): Line {
    const bytes = Buffer.concat(this.#parts);
    const tooLong = this.size > MAX_LINE_BYTES;
    this.#parts = [];
    this.size = 0;
    return { bytes, start: 0, end: bytes.length, number, offset, tooLong };
  }
}
