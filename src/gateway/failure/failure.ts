import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { createRedactor } from "../../trace/redaction/redactor.js";
import { shownUrl } from "../endpoints.js";
import type { Target } from "../target.js";

/** Every way in which a call can fail. docs/troubleshooting.md has a row for each. */
export type FailureCode =
  | "key_rejected"
  | "oauth_required"
  | "forbidden"
  | "no_balance"
  | "wrong_base_url"
  | "redirected"
  | "unknown_model"
  | "context_overflow"
  | "rate_limit"
  | "server_error"
  | "request_rejected"
  | "content_filtered"
  | "no_choices"
  | "bad_reply"
  | "empty_reply"
  | "incomplete_reply"
  | "reply_cut_off"
  | "reply_too_large"
  | "malformed_tool_call"
  | "timeout"
  | "unreachable"
  | "connection_lost"
  | "tls_error"
  | "bad_proxy"
  | "proxy_down"
  | "proxy_refused";

const EXCERPT_CHARACTERS = 300;
const REDACTED_CHARACTERS = 16 * 1024;
const SHORTEST_QUERY_SECRET = 12;

export function failure(code: FailureCode, problem: string, fix: string): DecisionTracerError {
  return new DecisionTracerError({ code, problem, fix, kind: "run" });
}

export function tooLarge({ url }: Target, maxBytes: number): DecisionTracerError {
  const problem = `The reply from ${shownUrl(url)} is larger than ${maxBytes.toLocaleString("en-US")} bytes.`;
  return failure("reply_too_large", problem, "Check base_url, and set max_tokens for this candidate.");
}

/** Foreign text made fit for a message: one short line, without secrets or control characters. */
export function excerpt(text: string, { apiKey, url }: Target): string {
  const inQuery = [...url.searchParams.values()].filter((value) => value.length >= SHORTEST_QUERY_SECRET);
  const redactor = createRedactor({ secrets: apiKey === null ? inQuery : [apiKey, ...inQuery] });
  // Redacted before it is shortened, since half a key is no longer recognised.
  const clean = redactor.text(
    text
      .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ")
      .trim()
      .slice(0, REDACTED_CHARACTERS),
  );
  const characters = [...clean];
  return characters.length > EXCERPT_CHARACTERS ? `${characters.slice(0, EXCERPT_CHARACTERS).join("")}…` : clean;
}
