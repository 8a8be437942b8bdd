// Fits escaped text to a width in terminal columns. A Chinese character takes two.
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";

const PRINTABLE_ASCII = /^[ -~]*$/;
let graphemes: Intl.Segmenter | undefined;

export function widthOf(text: string): number {
  return PRINTABLE_ASCII.test(text) ? text.length : stringWidth(text);
}

/** Cuts one uncoloured line to the width, and marks the cut. */
export function truncate(line: string, width: number): string {
  if (line.length * 2 <= width) return line;
  if (PRINTABLE_ASCII.test(line)) return line.length <= width ? line : `${line.slice(0, Math.max(0, width - 1))}…`;
  graphemes ??= new Intl.Segmenter();
  let kept = "";
  let used = 0;
  for (const { segment } of graphemes.segment(line)) {
    used += widthOf(segment);
    if (used > width) return `${kept}…`;
    if (used < width) kept += segment;
  }
  return line;
}

export function pad(text: string, width: number, align: "left" | "right" = "left"): string {
  const gap = " ".repeat(Math.max(0, width - widthOf(text)));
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
