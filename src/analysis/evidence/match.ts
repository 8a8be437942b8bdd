// Finds a value in a text as a whole token, whatever its case, width or JSON escaping.
import { readEscapes, type Unescaped } from "../../trace/read-escapes.js";

export interface Span {
  start: number;
  end: number;
}

/** A text prepared for many searches. */
export interface Haystack {
  text: string;
  folded: string;
  /** The same text with one layer of JSON escapes read, where it has any. */
  unescaped: (Haystack & Unescaped) | null;
  searches: number;
  /** Where each word stands, once the text has been searched often enough to pay for that. */
  places?: Map<string, number[]>;
}

const MAX_ESCAPE_LAYERS = 2;
const SEARCHES_BEFORE_INDEX = 200;
const UNITS = /[a-z]+|\d+|[\u00c0-\u1fff\u3040-\ufaff]/g;
// Scripts written without spaces have no word boundary to ask for.
const WORD = /[^\P{L}\u0e00-\u0eff\u2e80-\ud7af\uf900-\ufaff]|[\d_]/u;
const NUMBER = /^-?\d+(?:\.\d+)?$/;

export function haystackOf(text: string, layers = MAX_ESCAPE_LAYERS): Haystack {
  const read = layers > 0 ? readEscapes(text) : null;
  return {
    text,
    folded: fold(text),
    unescaped: read && { ...read, ...haystackOf(read.text, layers - 1) },
    searches: 0,
  };
}

/** Lower case and half width. Every character keeps its place. */
export function fold(text: string): string {
  return text
    .replace(/[İ！-～]/g, (wide) => (wide === "İ" ? "i" : String.fromCharCode(wide.charCodeAt(0) - 0xfee0)))
    .toLowerCase();
}

export function wordsOf(folded: string): string[] {
  return folded.match(UNITS) ?? [];
}

/** The words that a text must have if it holds this folded value. A fraction is none: 12.5 stands in "12.50". */
export function neededWords(folded: string): RegExpExecArray[] {
  return [...folded.replace(/^(-?\d+)\.\d+$/, "$1").matchAll(UNITS)];
}

/** The first place where `value` stands as a whole, in the offsets of the haystack's own text. */
export function findToken(haystack: Haystack, value: string, folded = fold(value)): Span | null {
  const text = haystack.folded;
  if (folded === "") return null;
  for (const start of startsOf(haystack, folded)) {
    const end = start + folded.length;
    // The state OR is not the word "or".
    if (value.length <= 2 && /[a-z]/i.test(value) && !haystack.text.startsWith(value, start)) continue;
    if (isWhole(folded, text.slice(Math.max(0, start - 2), start), text.slice(end, end + 12))) return { start, end };
  }
  const { unescaped } = haystack;
  const inner = unescaped && findToken(unescaped, value, folded);
  return inner && { start: unescaped.origin(inner.start), end: unescaped.origin(inner.end) };
}

function* startsOf(haystack: Haystack, value: string): Generator<number> {
  const text = haystack.folded;
  if (++haystack.searches === SEARCHES_BEFORE_INDEX) haystack.places = placesIn(text);
  const { places } = haystack;
  const [rarest] = (places ? neededWords(value) : [])
    .map(({ 0: word, index }) => ({ index, found: places?.get(word) ?? [] }))
    .sort((a, b) => a.found.length - b.found.length);
  if (!rarest) for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) yield at;
  else
    for (const at of rarest.found)
      if (at >= rarest.index && text.startsWith(value, at - rarest.index)) yield at - rarest.index;
}

function placesIn(folded: string): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (const { 0: word, index } of folded.matchAll(UNITS))
    if (!places.get(word)?.push(index)) places.set(word, [index]);
  return places;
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
