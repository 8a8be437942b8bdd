// Finds a value in a text as a whole token, whatever its case, width or JSON escaping.

export interface Span {
  start: number;
  end: number;
}

/** A text prepared for many searches. */
export interface Haystack {
  text: string;
  folded: string;
  /** The same text with one layer of JSON escapes read, where it has any. */
  unescaped: Haystack | null;
}

const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
const MAX_ESCAPE_LAYERS = 2;
// Scripts written without spaces have no word boundary to ask for.
const WORD = /[^\P{L}\u0e00-\u0eff\u2e80-\ud7af\uf900-\ufaff]|[\d_]/u;
const NUMBER = /^-?\d+(?:\.\d+)?$/;

export function haystackOf(text: string, layers = MAX_ESCAPE_LAYERS): Haystack {
  const read = layers > 0 && text.includes("\\") ? text.replace(ESCAPE, (code) => JSON.parse(`"${code}"`)) : text;
  return { text, folded: fold(text), unescaped: read.length < text.length ? haystackOf(read, layers - 1) : null };
}

/** Lower case and half width. Every character keeps its place. */
export function fold(text: string): string {
  return text
    .replace(/[İ！-～]/g, (wide) => (wide === "İ" ? "i" : String.fromCharCode(wide.charCodeAt(0) - 0xfee0)))
    .toLowerCase();
}

/** Units that a text must have if it holds this folded text as a whole token. */
export function wordsOf(folded: string): string[] {
  return folded.match(/[a-z]+|\d+|[\u00c0-\u1fff\u3040-\ufaff]/g) ?? [];
}

/** The first place where `value` stands as a whole, in the offsets of the haystack's own text. */
export function findToken(haystack: Haystack, value: string, folded = fold(value)): Span | null {
  const text = haystack.folded;
  for (let start = text.indexOf(folded); start >= 0; start = text.indexOf(folded, start + 1)) {
    const end = start + folded.length;
    // The state OR is not the word "or".
    if (value.length <= 2 && /[a-z]/i.test(value) && !haystack.text.startsWith(value, start)) continue;
    if (isWhole(folded, text.slice(Math.max(0, start - 2), start), text.slice(end, end + 12))) return { start, end };
  }
  const inner = haystack.unescaped && findToken(haystack.unescaped, value, folded);
  return inner && { start: escapedOffset(haystack.text, inner.start), end: escapedOffset(haystack.text, inner.end) };
}

function isWhole(value: string, before: string, after: string): boolean {
  if (WORD.test(value.charAt(0)) && WORD.test(before.slice(-1))) return false;
  if (/^\d{4}-\d\d-\d\d$/.test(value) && /^t\d/.test(after)) return true;
  if (!NUMBER.test(value)) return !(WORD.test(value.slice(-1)) && WORD.test(after.charAt(0)));
  // 250 stands in "250.00", but not in "250.5", "1,250" or a date.
  const rest = after.replace(value.includes(".") ? /^0+/ : /^\.0+(?![\d.])/, "");
  if (WORD.test(rest.charAt(0)) || /^\.\d/.test(rest) || /\d\.$/.test(before)) return false;
  if (value.length > 4) return true;
  if (/^[:/-]\d/.test(rest) || /\d[:/-]$/.test(before)) return false;
  return !(/^,\d{3}(?!\d)/.test(rest) && value.length <= 3) && !(/\d,$/.test(before) && value.length === 3);
}

function escapedOffset(escaped: string, offset: number): number {
  let extra = 0;
  for (const { index, 0: code } of escaped.matchAll(ESCAPE)) {
    if (index - extra >= offset) break;
    extra += code.length - 1;
  }
  return offset + extra;
}
