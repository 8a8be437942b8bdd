// A second opinion on the redactor, so it shares no code with it.
import { knownKeys } from "../settings/known-keys.js";

interface FoundSecret {
  /** Where it begins, in UTF-16 units. */
  offset: number;
  /** What it is, in words. Never any part of it. */
  kind: string;
}

interface Match extends FoundSecret {
  end: number;
}

/** The first would let a comment in a trace switch the scan off, and the second reads files. */
const UNUSED_RULES = /-(?:filter-comments|gcp)$/;
const KINDS: Record<string, string> = {
  aws: "AWS key",
  basicauth: "password in a web address",
  "database-connection-string": "database password",
  github: "GitHub token",
  openai: "OpenAI key",
  anthropic: "Anthropic key",
  privatekey: "private key",
};
const GATEWAY_KEYS: [string, RegExp][] = [
  ["API key", /sk-(?<=(?:^|[^\w-]|%[\dA-F]{2})sk-)([\w-]{20,200})/g],
  ["bearer token", /bearer(?: {1,4}|%20)([\w.+/=-]{20,200})/gi],
];
/** A shorter value, such as the `ollama` or `EMPTY` that local servers take, stands in ordinary text. */
const MIN_KEY_LENGTH = 12;
const PLACEHOLDER = /^(?:sk-)?(?:[a-z]+[-_])+[a-z]+$/i;
/** Some of secretlint's patterns overflow the stack on megabytes. The overlap holds the longest private key. */
const [WINDOW, OVERLAP] = [512 * 1024, 16 * 1024];
const MARKER = /\[(?:redacted|omitted)\]/g;
const [NEWLINE, QUOTE, BACKSLASH, TILDE] = [10, 34, 92, 126];

/** The secrets in raw trace lines, in order. */
export async function findSecrets(text: string): Promise<FoundSecret[]> {
  const plain = plainOf(text);
  const matches = [...configuredKeys(text), ...gatewayKeys(plain)];
  for (let start = 0; start < plain.length; start += WINDOW) {
    const from = Math.max(0, start - OVERLAP);
    for (const { offset, end, kind } of await lint(plain.slice(from, start + WINDOW + OVERLAP))) {
      const at = from + offset;
      if (at >= start && at < start + WINDOW) matches.push({ offset: at, end: from + end, kind });
    }
  }
  const found: FoundSecret[] = [];
  let covered = 0;
  for (const { offset, end, kind } of matches.sort((a, b) => a.offset - b.offset)) {
    if (offset >= covered) found.push({ offset, kind });
    covered = Math.max(covered, end);
  }
  return found;
}

/**
 * The text with every character in its place, as rules written for source files need it: quotes, escapes and markers
 * become line ends, so that no match runs from one JSON string into the next, and Chinese ends a word.
 */
function plainOf(text: string): string {
  const bytes = Buffer.allocUnsafe(text.length);
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    bytes[at] = code === QUOTE || code === BACKSLASH ? NEWLINE : Math.min(code, TILDE);
    if (code !== BACKSLASH) continue;
    const next = text.charAt(at + 1);
    const isUnicode = next === "u" && /^[\da-f]{4}$/i.test(text.slice(at + 2, at + 6));
    for (let rest = isUnicode ? 5 : Number(next === "n" || next === "r" || next === "t"); rest > 0; rest--)
      bytes[++at] = NEWLINE;
  }
  return bytes.toString("latin1").replace(MARKER, ({ length }) => "\n".repeat(length));
}

function* configuredKeys(text: string): Generator<Match> {
  const keys = knownKeys().map((key) => key.trim());
  const real = keys.filter((key) => key.length >= MIN_KEY_LENGTH && !PLACEHOLDER.test(key));
  for (const key of new Set(real.flatMap((key) => [key, JSON.stringify(key).slice(1, -1)]))) {
    for (let offset = text.indexOf(key); offset >= 0; offset = text.indexOf(key, offset + key.length)) {
      yield { offset, end: offset + key.length, kind: "configured API key" };
    }
  }
}

function* gatewayKeys(plain: string): Generator<Match> {
  for (const [kind, pattern] of GATEWAY_KEYS) {
    for (const { index, 0: whole, 1: token = "" } of plain.matchAll(pattern)) {
      const end = index + whole.length;
      if (looksRandom(token)) yield { offset: kind === "API key" ? index : end - token.length, end, kind };
    }
  }
}

/** Tells a key from `sk-your-api-key-goes-here`, `sk-xxxx…` and the name of a package. */
function looksRandom(token: string): boolean {
  if (/^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(token)) return true;
  const isMixed = (part: string): boolean => /\d/.test(part) || (part.match(/[a-z][A-Z]/g)?.length ?? 0) > 4;
  return token
    .split(/[-_.]/)
    .some((part) => part.length >= 12 && new Set(part).size >= 8 && /[a-z]/i.test(part) && isMixed(part));
}

/** Runs secretlint's rules directly: its engine keeps a profiler's marks for ever, and puts each secret in a message. */
async function lint(content: string): Promise<Match[]> {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  const matches: Match[] = [];
  for (const rule of rules.filter(({ meta }) => !UNUSED_RULES.test(meta.id))) {
    const name = rule.meta.id.replace(/^.*-rule-/, "");
    const report = ({ range: [offset, end] }: { range: readonly [number, number] }): void => {
      // The npm rule takes whatever follows the name for a token, even nothing.
      const isEmpty = /^_authToken=(?!\n{0,2}[\w-]{8})/.test(content.slice(offset, offset + 30));
      if (!isEmpty) matches.push({ offset, end, kind: KINDS[name] ?? `${name} token` });
    };
    const context = { sharedOptions: {}, createTranslator: () => () => ({}), report, ignore: () => {} };
    const handlers = rule.create(context as unknown as Parameters<typeof rule.create>[0], {});
    await handlers.file?.({ content } as Parameters<NonNullable<typeof handlers.file>>[0]);
  }
  return matches;
}
