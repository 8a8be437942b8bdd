import { findSecrets } from "./find-secrets.js";
import { hideSpans } from "./hide-spans.js";
import { findKnown, spellingsOf } from "./known-secrets.js";
import { REDACTED, type Span } from "./rule.js";

export { REDACTED };

export interface RedactorOptions {
  /** Values to hide wherever they stand. */
  secrets?: string[];
  /** Every match is hidden, with or without the `g` flag. */
  patterns?: RegExp[];
  /** Runs last. If it throws or returns no string, the whole text is hidden. */
  redact?: (text: string) => string;
}

export interface Redactor {
  /** The text without its secrets: the very same string where it has none. Never throws. */
  text(text: string): string;
}

/** Hiding one secret can uncover the start of another. Text that does not settle is hidden whole. */
const MAX_PASSES = 8;

export function createRedactor({ secrets = [], patterns = [], redact }: RedactorOptions = {}): Redactor {
  const known = spellingsOf(secrets);
  const own = patterns.map(({ source, flags }) => new RegExp(source, `${flags.replace(/[gy]/g, "")}g`));

  function hideOnce(text: string): string {
    const spans: Span[] = [];
    findSecrets(text, spans);
    for (const secret of known) findKnown(text, secret, spans);
    for (const pattern of own) findMatches(text, pattern, spans);
    return spans.length === 0 ? text : hideSpans(text, spans);
  }

  function hideAll(text: string): string {
    let current = text;
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const next = hideOnce(current);
      if (next === current) return current;
      current = next;
    }
    return REDACTED;
  }

  return {
    text(text: string): string {
      try {
        const hidden = hideAll(text);
        const result: unknown = redact && hidden !== REDACTED ? redact(hidden) : hidden;
        if (typeof result === "string") return result;
        // An async function's rejection would otherwise end the process.
        Promise.resolve(result).catch(() => {});
        return REDACTED;
      } catch {
        return REDACTED;
      }
    },
  };
}

function findMatches(text: string, pattern: RegExp, spans: Span[]): void {
  if (text.search(pattern) < 0) return;
  for (const match of text.matchAll(pattern)) spans.push({ start: match.index, end: match.index + match[0].length });
}
