import { matchAt, nextIndex, type Span } from "./rule.js";

const OPENING = /(\\{0,15})("""|'''|["'`“‘「『【＂])/y;
const CLOSERS: Record<string, string> = { "“": "”", "‘": "’", "「": "」", "『": "』", "【": "】" };
const QUOTE_OR_LINE_END = /["'`“”‘’「」『』【】＂\r\n]/g;

/** The inside of the string literal that opens at `index`, and where the literal ends. It may be cut off. */
export function quotedValue(text: string, index: number): (Span & { after: number }) | undefined {
  const opening = matchAt(OPENING, text, index);
  if (!opening) return undefined;
  const [{ length }, escapes = "", quote = ""] = opening;
  const start = index + length;
  if (quote.length === 3) {
    const end = text.indexOf(opening[0], start);
    return end < 0 ? undefined : { start, end, after: end + length };
  }
  const closer = CLOSERS[quote] ?? quote;
  for (let at = start; ; at++) {
    at = nextIndex(QUOTE_OR_LINE_END, text, at);
    if (at === text.length || text[at] === "\n" || text[at] === "\r") return { start, end: at, after: at };
    if (text[at] !== closer && text[at] !== quote) continue;
    let slashes = 0;
    while (at - slashes > start && text[at - slashes - 1] === "\\") slashes++;
    // Each level of JSON inside a string doubles the backslashes: a quote has 0, 1, 3 or 7 before it.
    const own = slashes % (2 * escapes.length + 2);
    if (own <= escapes.length) return { start, end: at - own, after: at + 1 };
  }
}
