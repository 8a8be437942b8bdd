import type { Usage } from "../../trace/chat.js";
import { isRecord } from "../../trace/json.js";

/** Token counts as OpenAI or LangChain name them. */
export function usageOf(value: unknown): Usage | null {
  if (!isRecord(value)) return null;
  const usage = {
    input_tokens: tokens(value, "prompt_tokens") ?? tokens(value, "input_tokens"),
    output_tokens: tokens(value, "completion_tokens") ?? tokens(value, "output_tokens"),
    cached_tokens:
      tokens(value.prompt_tokens_details, "cached_tokens") ??
      tokens(value.input_token_details, "cache_read") ??
      tokens(value, "prompt_cache_hit_tokens") ??
      tokens(value, "cached_tokens"),
    reasoning_tokens:
      tokens(value.completion_tokens_details, "reasoning_tokens") ??
      tokens(value.output_token_details, "reasoning") ??
      tokens(value, "reasoning_tokens"),
  };
  return usage.input_tokens === null && usage.output_tokens === null ? null : usage;
}

function tokens(holder: unknown, key: string): number | null {
  const value = isRecord(holder) ? holder[key] : undefined;
  return Number.isFinite(value) ? (value as number) : null;
}
