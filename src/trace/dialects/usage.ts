import type { Usage } from "../chat.js";
import { isRecord } from "../json.js";

/** A `usage` object in any dialect, or null where it reports nothing. */
export function readUsage(raw: unknown): Usage | null {
  if (!isRecord(raw)) return null;
  const prompt = count(raw.prompt_tokens);
  const input = prompt || (count(raw.input_tokens) ?? prompt);
  const output = count(raw.completion_tokens) || (count(raw.output_tokens) ?? count(raw.completion_tokens));
  // No call has zero tokens both ways: relays send zeros for "not counted".
  if (!input && !output) return null;
  const cacheRead = count(raw.cache_read_input_tokens);
  const cacheCounts = [
    inner(raw.prompt_tokens_details, "cached_tokens"),
    inner(raw.input_tokens_details, "cached_tokens"),
    inner(raw.input_token_details, "cache_read"),
    count(raw.prompt_cache_hit_tokens),
    count(raw.cached_tokens),
    cacheRead,
  ].filter((tokens) => tokens !== null);
  // Anthropic counts cached tokens beside the input, and some relays pass that on under OpenAI's names.
  const beside = (cacheRead ?? 0) + (count(raw.cache_creation_input_tokens) ?? 0);
  return {
    input_tokens: input !== null && (prompt === null || beside > input) ? input + beside : input,
    output_tokens: output,
    cached_tokens: cacheCounts.length > 0 ? Math.max(...cacheCounts) : null,
    reasoning_tokens:
      inner(raw.completion_tokens_details, "reasoning_tokens") ??
      inner(raw.output_tokens_details, "reasoning_tokens") ??
      inner(raw.output_token_details, "reasoning") ??
      count(raw.reasoning_tokens),
  };
}

function count(value: unknown): number | null {
  return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : null;
}

function inner(details: unknown, name: string): number | null {
  return isRecord(details) ? count(details[name]) : null;
}
