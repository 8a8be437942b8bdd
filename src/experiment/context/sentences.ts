import { parseJson } from "../../trace/json.js";

/** With the space that follows it, so that taking it out leaves no hole. */
export interface TextSpan {
  start: number;
  end: number;
}

const LINE = /[^\n]+\n*/g;
/** A field with a plain value, or a string in a list. */
const JSON_LEAF = /("(?:[^"\\]|\\.)*")(\s*:\s*)?("(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*|true|false|null)?,?\s*/g;
const ESCAPED_LINE = /(?:[^\\]|\\[^n])+(?:\\n)*/g;
/** A text agent's frame stays, or the model could not act at all. An "Action:" with no input after it is prose. */
const PROTOCOL =
  /[^\S\n]*(?:Action:[^\n]*\n\s*(?=Action Input:)|Action Input:[^\n]*\n*|(?:Action|Thought|Observation|Question|Final Answer): ?)/y;
const MAY_END_INSIDE = /[.!?]["')\]]*\s+\S|[。！？；؟।](?!\s*$)/;
/** `Intl.Segmenter` slows down with the square of its input. */
const CHUNK = /.{1,4000}(?:[.!?]\s+|[。！？]|$)|.{1,4000}/gs;
const LONG_VALUE = 80;
const MAX_JSON = 1_000_000;

let segmenter: Intl.Segmenter | undefined;

/** Divides text into its sentences, in any language, and JSON into its fields. None crosses a line end. */
export function sentencesIn(text: string): TextSpan[] {
  if (isJson(text)) return jsonSpans(text, 0);
  return [...text.matchAll(LINE)].flatMap(({ 0: line, index }) => {
    PROTOCOL.lastIndex = index;
    const frame = PROTOCOL.exec(text)?.[0].length ?? 0;
    const rest = line.slice(frame);
    return rest.length > 4 * LONG_VALUE && isJson(rest)
      ? jsonSpans(rest, index + frame)
      : lineSpans(rest, index + frame);
  });
}

function isJson(text: string): boolean {
  return text.length <= MAX_JSON && /^\s*[[{]/.test(text) && text.includes('"') && parseJson(text) !== undefined;
}

function jsonSpans(text: string, offset: number): TextSpan[] {
  return [...text.matchAll(JSON_LEAF)].flatMap(({ 0: leaf, 1: first = "", 2: colon = "", 3: second, index }) => {
    const value = colon ? second : first;
    if (value === undefined) return [];
    const start = offset + index;
    if (value.length <= LONG_VALUE) return { start, end: start + leaf.length };
    const inside = start + (colon ? first.length + colon.length : 0) + 1;
    return [...value.slice(1, -1).matchAll(ESCAPED_LINE)].flatMap((line) => lineSpans(line[0], inside + line.index));
  });
}

function lineSpans(line: string, offset: number): TextSpan[] {
  if (!/[\p{L}\p{N}]/u.test(line)) return [];
  if (!MAY_END_INSIDE.test(line)) return [{ start: offset, end: offset + line.length }];
  segmenter ??= new Intl.Segmenter("und", { granularity: "sentence" });
  const spans: TextSpan[] = [];
  let start = offset;
  for (const chunk of line.matchAll(CHUNK)) {
    for (const { segment, index } of segmenter.segment(chunk[0])) {
      const end = offset + chunk.index + index + segment.length;
      // A list number, or a title such as "Dr.", belongs to what follows.
      if (/^\W*(?:\d+|Mrs?|Ms|Dr|St|No)?\W*$/.test(segment) && !/[^\0-\u024f]/.test(segment)) continue;
      spans.push({ start, end });
      start = end;
    }
  }
  const last = spans.at(-1);
  if (last) last.end = offset + line.length;
  return last ? spans : [{ start: offset, end: offset + line.length }];
}
