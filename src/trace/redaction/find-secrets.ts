import { readEscapes } from "../read-escapes.js";
import { HIDING_ESCAPE, UNICODE_ESCAPE } from "./escaped-names.js";
import { KEY_SHAPE_RULES } from "./key-shapes.js";
import { NAMED_VALUE_RULES } from "./named-values.js";
import { PRIVATE_KEY_RULES } from "./private-keys.js";
import { matchAt, type Span } from "./rule.js";
import { URL_RULES } from "./url-secrets.js";

const RULES = [...KEY_SHAPE_RULES, ...PRIVATE_KEY_RULES, ...NAMED_VALUE_RULES, ...URL_RULES];
const ANCHORS = [...new Set(RULES.flatMap(({ anchors }) => [...anchors]))];
const CUES = ANCHORS.map((anchor) =>
  RULES.filter(({ anchors }) => anchors.includes(anchor))
    .map(({ cue }) => cue.replace(/(?<!\\)\((?!\?)/g, "(?:"))
    .join("|"),
);
const BRANCHES = [...new Set(CUES)].map((shared) => {
  const anchors = ANCHORS.filter((_, at) => CUES[at] === shared).join("");
  // Most full stops end a sentence, and none that begins a secret does.
  return `[${anchors}]${anchors === "." ? String.raw`(?=[\w-])` : ""}(?=${shared})`;
});

/**
 * Every rule in one expression, so that clean text costs one call into the regex engine. V8 runs branches that each
 * start with their own characters faster than one class of them all followed by lookbehinds.
 */
const SCAN = new RegExp([`\\\\(?=${HIDING_ESCAPE})`, ...BRANCHES].join("|"), "g");

/** A secret that starts inside another may end after it, so the end of each is scanned too. */
const OVERLAP = 48;
/** As in `pwd=a`. Many field names are shorter. */
const MIN_LENGTH = 5;
/** Each rule's cue, compiled when it is first needed. */
const compiled: RegExp[] = [];

/** Adds the spans of whatever the built-in rules recognise. */
export function findSecrets(text: string, spans: Span[]): void {
  const plain = text.length >= MIN_LENGTH && scan(text, spans) && readEscapes(text, UNICODE_ESCAPE);
  if (!plain) return;
  const found: Span[] = [];
  scan(plain.text, found);
  for (const span of found) spans.push({ ...span, start: plain.origin(span.start), end: plain.origin(span.end) });
}

/** Returns whether escapes may hide more. */
function scan(text: string, spans: Span[]): boolean {
  let isEscaped = false;
  SCAN.lastIndex = 0;
  while (SCAN.test(text)) {
    const index = SCAN.lastIndex;
    const anchor = text.charAt(index - 1);
    isEscaped ||= anchor === "\\";
    let next = index;
    for (const [at, rule] of RULES.entries()) {
      if (!rule.anchors.includes(anchor)) continue;
      compiled[at] ??= new RegExp(rule.cue, "y");
      const cue = matchAt(compiled[at], text, index);
      for (const span of cue ? rule.find(text, cue) : []) {
        spans.push(span);
        next = Math.max(next, span.end - OVERLAP);
      }
    }
    SCAN.lastIndex = next;
  }
  return isEscaped;
}
