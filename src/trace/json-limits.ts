/** Far deeper than real data, and far from where recursive code runs out of stack. */
const MAX_NESTING = 256;
const MAX_CONTAINERS = 5_000_000;

const QUOTE = 34;
const BACKSLASH = 92;

/** How JSON text from outside passes a limit, as the end of a sentence, or null. Ask before parsing it. */
export function excessOf(text: string): string | null {
  if (text.length <= MAX_NESTING) return null;
  let depth = 0;
  let containers = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = stringEnd(text, at);
    else if (code === 0x5d || code === 0x7d) depth--;
    else if (code === 0x5b || code === 0x7b) {
      if (++depth > MAX_NESTING) return `is nested deeper than the limit of ${MAX_NESTING} levels`;
      if (++containers > MAX_CONTAINERS) return `has more than the limit of ${MAX_CONTAINERS} objects and arrays`;
    }
  }
  return null;
}

function stringEnd(text: string, open: number): number {
  for (let at = text.indexOf('"', open + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}
