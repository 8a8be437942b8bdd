// Fits escaped text to a width in terminal columns. A Chinese character takes two.
// The usual libraries for this load Unicode tables at import, which takes a fifth of a command's start-up.
import { eastAsianWidth } from "get-east-asian-width";

export const PRINTABLE_ASCII = /^[ -~]*$/;
/** Latin and Chinese text in which each character stands alone. Measuring it in general is a hundred times slower. */
const COMMON = /^[ -~·\u2010-\u2027→\u3000-\u3029\u4e00-\u9fff\uff01-\uff60]*$/;
/** The only control sequences that escaped text can hold are our own colours. */
const COLOUR = /\p{Control}\[\d+m/gu;
const FIRST_WIDE = 0x3000;
/** What stays on one line: spaces, a Chinese character with the marks that cannot begin a line, or a word. */
const UNIT =
  / +|[\u3000-\u9fff\uff00-\uff60][，。、；：！？）》」』】”’]*|[^ \u3000-\u9fff\uff00-\uff60]+[，。、；：！？）》」』】]*/g;
/** `Intl.Segmenter` slows down with the square of its input. */
const STRETCH = /.{1,1000}/gsu;
let graphemes: Intl.Segmenter | undefined;

export function widthOf(text: string): number {
  if (PRINTABLE_ASCII.test(text)) return text.length;
  if (!COMMON.test(text))
    return [...graphemesOf(text.replace(COLOUR, ""))].reduce((sum, one) => sum + graphemeWidth(one), 0);
  let width = text.length;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) >= FIRST_WIDE) width++;
  return width;
}

function graphemeWidth(grapheme: string): number {
  if (/^[\p{Mark}\p{Format}]+$/u.test(grapheme)) return 0;
  return /\p{Emoji_Presentation}|\ufe0f/u.test(grapheme) ? 2 : eastAsianWidth(grapheme.codePointAt(0) ?? 0);
}

/** Cuts one uncoloured line to the width, and marks the cut. */
export function truncate(line: string, width: number): string {
  if (line.length * 2 <= width) return line;
  if (PRINTABLE_ASCII.test(line)) return line.length <= width ? line : `${line.slice(0, Math.max(0, width - 1))}…`;
  let kept = "";
  let used = 0;
  for (const segment of COMMON.test(line) ? line : graphemesOf(line)) {
    used += widthOf(segment);
    if (used > width) return `${kept}…`;
    if (used < width) kept += segment;
  }
  return line;
}

function* graphemesOf(line: string): Iterable<string> {
  graphemes ??= new Intl.Segmenter();
  for (const [stretch] of line.matchAll(STRETCH)) for (const { segment } of graphemes.segment(stretch)) yield segment;
}

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** The text's lines, none wider than `width` unless it is one word and `breakWords` is off. */
export function wrap(text: string, width: number, { breakWords = true } = {}): string[] {
  return text.split("\n").flatMap((line) => (line.length * 2 <= width ? line : wrapLine(line, width, breakWords)));
}

function wrapLine(line: string, width: number, breakWords: boolean): string[] {
  const lines = [""];
  let used = 0;
  for (const unit of line.match(breakWords ? UNIT : / +|[^ ]+/g) ?? []) {
    const isTooLong = breakWords && widthOf(unit) > width;
    for (const piece of !isTooLong ? [unit] : COMMON.test(unit) ? unit : graphemesOf(unit)) {
      const own = widthOf(piece);
      if (used > 0 && used + own > width) {
        lines.push("");
        used = 0;
      }
      // Indentation is kept, but not the spaces at which a line was broken.
      if (used === 0 && lines.length > 1 && piece.startsWith(" ")) continue;
      lines[lines.length - 1] += piece;
      used += own;
    }
  }
  return lines.map((each) => each.trimEnd()).filter((each, index) => each !== "" || index === 0);
}

/** Wraps `text` beside `head`, with later lines indented to match. `head` may be coloured; `paint` colours the text. */
export function hang(head: string, text: string, width: number, paint: (line: string) => string = String): string[] {
  const indent = widthOf(head);
  return wrap(text, Math.max(10, width - indent)).map((line, index) =>
    `${index === 0 ? head : " ".repeat(indent)}${line && paint(line)}`.trimEnd(),
  );
}
