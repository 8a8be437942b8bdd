import type { DecisionTracerError } from "../errors/decision-tracer-error.js";

const PASSING = new Set(["rate_limit", "server_error", "connection_lost"]);
const MAX_ATTEMPTS = 4;
const FIRST_DELAY_MS = 500;

/** How long to wait after failed attempt number `attempt`, or null where another would be pointless. */
export function retryDelayMs(error: DecisionTracerError, attempt: number, askedMs: number | null): number | null {
  if (!PASSING.has(error.code) || attempt >= MAX_ATTEMPTS) return null;
  // The jitter keeps calls that failed together from returning together.
  return Math.ceil(askedMs ?? FIRST_DELAY_MS * 2 ** (attempt - 1) * (0.75 + Math.random() / 2));
}

/** The wait that a response asks for: `retry-after-ms`, or `Retry-After` as seconds or a date. */
export function askedDelayMs(headers: Record<string, unknown>): number | null {
  const isNumber = (value: unknown): boolean => /^\d+(?:\.\d+)?$/.test(String(value));
  const { "retry-after-ms": exact, "retry-after": after } = headers;
  if (isNumber(exact)) return Number(exact);
  if (isNumber(after)) return Number(after) * 1000;
  const until = /GMT$/.test(String(after)) ? Date.parse(String(after)) - Date.now() : Number.NaN;
  return until > 0 ? until : null;
}
