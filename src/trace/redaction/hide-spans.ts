import { parseJson } from "../json.js";
import { quotedValue } from "./quoted-value.js";
import { matchAt, REDACTED, type Span } from "./rule.js";

/** Replaces the spans. Text that was JSON stays JSON, since tool arguments are parsed later. */
export function hideSpans(text: string, found: Span[]): string {
  const spans = merged(found.filter((span) => span.end > span.start && !isHidden(text, span)));
  if (spans.length === 0) return text;
  const hidden = replaced(text, spans);
  const brokeJson = /^\s*["[{]/.test(text) && parseJson(hidden) === undefined && parseJson(text) !== undefined;
  return brokeJson ? replaced(text, withinJsonValues(text, spans)) : hidden;
}

function isHidden(text: string, { start, end }: Span): boolean {
  if (end - start > REDACTED.length) return false;
  return text.slice(Math.max(0, end - REDACTED.length), start + REDACTED.length).includes(REDACTED);
}

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else result.push({ ...span });
  }
  return result;
}

function replaced(text: string, spans: Span[]): string {
  let result = "";
  let kept = 0;
  for (const { start, end, quote = "" } of spans) {
    result += text.slice(kept, start) + quote + REDACTED + quote;
    kept = end;
  }
  return result + text.slice(kept);
}

const TOKEN = /"|[\w.+-]+/g;
const ESCAPE = /\\(?:u.{4}|.)/g;

/** Cuts the spans to the insides of JSON strings, and widens them to whole escapes and whole numbers. */
function withinJsonValues(json: string, spans: Span[]): Span[] {
  const fitted: Span[] = [];
  let first = 0;
  for (let token = matchAt(TOKEN, json, 0); token; ) {
    const string = quotedValue(json, token.index);
    const after = string?.after ?? token.index + token[0].length;
    const { start, end } = string ?? { start: token.index, end: after };
    while ((spans[first]?.end ?? Infinity) <= start) first++;
    const inside: Span[] = [];
    for (let next = first, span = spans[next]; span && span.start < end; span = spans[++next]) {
      inside.push({ start: Math.max(span.start, start), end: Math.min(span.end, end) });
    }
    if (inside.length > 0 && !string) fitted.push({ start, end, quote: '"' });
    else if (inside.length > 0 && end > start) {
      for (const span of toWholeEscapes(json.slice(start, end), start, inside)) fitted.push(span);
    }
    token = matchAt(TOKEN, json, after);
  }
  return merged(fitted);
}

function toWholeEscapes(content: string, offset: number, spans: Span[]): Span[] {
  const isInsideEscape = new Uint8Array(content.length + 1);
  for (const match of content.matchAll(ESCAPE)) isInsideEscape.fill(1, match.index + 1, match.index + match[0].length);
  for (const span of spans) {
    while (isInsideEscape[span.start - offset]) span.start--;
    while (isInsideEscape[span.end - offset]) span.end++;
  }
  return spans;
}
