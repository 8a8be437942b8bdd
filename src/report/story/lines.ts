import { escapeLine, escapeText } from "../../analysis/wording/escape.js";
import { hang, pad, truncate } from "../layout.js";
import { redact } from "../redact.js";
import { type Palette, paletteOf, type Terminal } from "../terminal.js";

const LABEL_WIDTH = 8;

/** Collects labelled lines. All text is redacted and escaped here, since logs that others wrote never were. */
export class Lines {
  readonly palette: Palette;
  indent = "";
  readonly #lines: string[] = [];
  readonly #width: number;

  constructor(terminal: Terminal) {
    this.palette = paletteOf(terminal);
    this.#width = terminal.width;
  }

  blank(): void {
    this.#lines.push("");
  }

  /** Text whole, wrapped beside `head`. */
  text(head: string, text: string, paint?: (line: string) => string): void {
    for (const line of hang(this.indent + head, escapeText(redact(text)), this.#width, paint)) this.#lines.push(line);
  }

  /** A heading or a sentence. A line end in a name that it quotes would otherwise begin a line that passes for ours. */
  line(head: string, text: string, paint?: (line: string) => string): void {
    this.text(head, redact(text).replace(/\r?\n/g, " "), paint);
  }

  field(label: string, text: string, paint?: (line: string) => string): void {
    this.text(this.palette.dim(pad(label, LABEL_WIDTH)), text, paint);
  }

  /** A field as one paragraph, cut to about `rows` lines. */
  brief(label: string, text: string, rows: number, paint?: (line: string) => string): void {
    const room = Math.min(this.#width, 120) - this.indent.length - LABEL_WIDTH;
    // Wrapping at spaces leaves the end of each line but the last empty.
    const length = Math.max(20, rows * room - (rows - 1) * 12);
    this.field(label, truncate(escapeLine(redact(text)), length), paint);
  }

  /** A command, in one piece so that it can be copied. It must come from `commandLine`. */
  command(lead: string, command: string): void {
    this.line("", lead, this.palette.dim);
    this.#lines.push(`${this.indent}  ${command}`);
  }

  toString(): string {
    return this.#lines.join("\n");
  }
}
