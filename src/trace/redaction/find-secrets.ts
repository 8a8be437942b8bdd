import { KEY_SHAPE_RULES } from "./key-shapes.js";
import { NAMED_VALUE_RULES } from "./named-values.js";
import { PRIVATE_KEY_RULES } from "./private-keys.js";
import { matchAt, type Span } from "./rule.js";
import { URL_RULES } from "./url-secrets.js";

const RULES = [...KEY_SHAPE_RULES, ...PRIVATE_KEY_RULES, ...NAMED_VALUE_RULES, ...URL_RULES].map((rule) => ({
  ...rule,
  sticky: new RegExp(rule.cue, "y"),
}));

const ANCHORS = [...new Set(RULES.flatMap(({ anchors }) => [...anchors]))];
const escaped = (anchor: string): string => anchor.replace(/[.-]/, "\\$&");
const cuesAt = (anchor: string): string =>
  RULES.filter(({ anchors }) => anchors.includes(anchor))
    .map(({ cue }) => cue.replace(/(?<!\\)\((?!\?)/g, "(?:"))
    .join("|");

/**
 * Every rule in one expression, so that clean text costs one call into the regex engine. V8 runs branches that each
 * start with a literal faster than a character class followed by lookbehinds.
 */
const SCAN = new RegExp(ANCHORS.map((anchor) => `${escaped(anchor)}(?=${cuesAt(anchor)})`).join("|"), "g");

/** A secret that starts inside another may end after it, so the end of each is scanned too. */
const OVERLAP = 48;

/** Adds the spans of whatever the built-in rules recognise. */
export function findSecrets(text: string, spans: Span[]): void {
  SCAN.lastIndex = 0;
  while (SCAN.test(text)) {
    const index = SCAN.lastIndex;
    let next = index;
    for (const { anchors, sticky, find } of RULES) {
      const cue = anchors.includes(text.charAt(index - 1)) && matchAt(sticky, text, index);
      for (const span of cue ? find(text, cue) : []) {
        spans.push(span);
        next = Math.max(next, span.end - OVERLAP);
      }
    }
    SCAN.lastIndex = next;
  }
}
