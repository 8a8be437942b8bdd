// Fits escaped text to a width in terminal columns. A Chinese character takes two.
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";

const PRINTABLE_ASCII = /^[ -~]*$/;
/** Latin and Chinese text in which each character stands alone. Measuring it in general is a hundred times slower. */
const COMMON = /^[ -~·\u2010-\u2027→\u3000-\u3029\u4e00-\u9fff\uff01-\uff60]*$/;
const FIRST_WIDE = 0x3000;
let graphemes: Intl.Segmenter | undefined;

export function widthOf(text: string): number {
  if (PRINTABLE_ASCII.test(text)) return text.length;
  if (!COMMON.test(text)) return stringWidth(text);
  let width = text.length;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) >= FIRST_WIDE) width++;
  return width;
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
  for (const { segment } of graphemes.segment(line)) yield segment;
}

export function pad(text: string, width: number, align: "left" | "right" = "left", own = widthOf(text)): string {
  if (own >= width) return text;
  const gap = " ".repeat(width - own);
  return align === "left" ? text + gap : gap + text;
}

/** The text's lines, none wider than `width` unless it is one word and `breakWords` is off. */
export function wrap(text: string, width: number, { breakWords = true } = {}): string[] {
  return text
    .split("\n")
    .flatMap((line) => (line.length * 2 <= width ? [line] : wrapAnsi(line, width, { hard: breakWords }).split("\n")));
}

/** Wraps `text` beside `head`, with later lines indented to match. `head` may be coloured; `paint` colours the text. */
export function hang(head: string, text: string, width: number, paint: (line: string) => string = String): string[] {
  const indent = widthOf(head);
  return wrap(text, Math.max(10, width - indent)).map((line, index) =>
    `${index === 0 ? head : " ".repeat(indent)}${line && paint(line)}`.trimEnd(),
  );
}
