import { FILE_START, type Line, type Place, type Splitter, Unfinished } from "./line.js";

const NEWLINE = 10;
const RETURN = 13;

/** Splits JSON Lines. A line comes without its CR or LF, and empty lines are only counted. */
export class LineSplitter implements Splitter {
  readonly #unfinished = new Unfinished();
  #number: number;
  #offset: number;

  constructor({ number, offset }: Place = FILE_START) {
    this.#number = number;
    this.#offset = offset;
  }

  push(bytes: Buffer): Line[] {
    const lines: Line[] = [];
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      const number = this.#number++;
      const offset = this.#offset;
      this.#offset += this.#unfinished.size + end - start + 1;
      if (this.#unfinished.size === 0) keep(lines, { bytes, start, end, number, offset, tooLong: false });
      else {
        this.#unfinished.add(bytes.subarray(0, end));
        keep(lines, this.#unfinished.take({ number, offset }));
      }
      start = end + 1;
    }
    if (start < bytes.length) this.#unfinished.add(bytes.subarray(start));
    return lines;
  }

  end(): Line[] {
    const lines: Line[] = [];
    keep(lines, this.#unfinished.take({ number: this.#number, offset: this.#offset }));
    return lines;
  }
}

function keep(lines: Line[], line: Line): void {
  if (line.end > line.start && line.bytes[line.end - 1] === RETURN) line.end--;
  if (line.end > line.start || line.tooLong) lines.push(line);
}
