/// <reference lib="es2024.string" />
// The values of the user's own keys.
import { matchAt, type Span, WORD_START } from "./rule.js";

/** What people set where a local server needs no key. Hiding it would shred ordinary text. */
const DUMMY =
  /^(?:.{0,3}|\d{4,5}|[a-z]{4,6}|(?:sk-)?(?:not?[-_ ]?(?:key[-_ ]?)?(?:needed|required|used|set)|(?:dummy|fake|your|no)?[-_ ]?(?:api[-_ ]?)?key)|lm-?studio|llama\.?cpp|localai|placeholder|anything|whatever|nothing|default|example|testing|password|undefined)$/i;
/** A shorter value could be part of an id by chance, so it counts as a whole word only. */
const DISTINCT_LENGTH = 8;
const STARTS_WORD = new RegExp(WORD_START, "y");

/** Each secret as it may be written: plain, in a URL, and in JSON once or twice over. */
export function spellingsOf(secrets: string[]): string[] {
  const spellings = new Set<string>();
  for (const secret of secrets) {
    const value = typeof secret === "string" ? secret.trim() : "";
    if (DUMMY.test(value)) continue;
    spellings.add(value);
    if (/^[\w.-]+$/.test(value)) continue;
    const json = JSON.stringify(value).slice(1, -1);
    const url = encodeURIComponent(value.toWellFormed());
    spellings.add(json).add(JSON.stringify(json).slice(1, -1)).add(json.replaceAll("/", "\\/"));
    spellings.add(url).add(url.replace(/%../g, (code) => code.toLowerCase()));
    spellings.add(new URLSearchParams({ v: value }).toString().slice(2));
  }
  return [...spellings];
}

export function findKnown(text: string, secret: string, spans: Span[]): void {
  if (text.length < secret.length) return;
  for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
    const end = start + secret.length;
    const counts =
      secret.length >= DISTINCT_LENGTH || (matchAt(STARTS_WORD, text, start) && !/[A-Za-z\d]/.test(text.charAt(end)));
    if (counts) spans.push({ start, end });
  }
}
