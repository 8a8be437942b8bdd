import type { Candidate } from "../settings/settings.js";

// OpenAI's reasoning models refuse `max_tokens`, and most other servers know nothing else.
const NEEDS_COMPLETION_TOKENS = /^(?:openai\/)?(?:o\d|gpt-[5-9])/;

/** The fields of a request that a candidate's settings decide. */
export function modelParams({ id, temperature, max_tokens, extra_body }: Candidate): Record<string, unknown> {
  const limit = NEEDS_COMPLETION_TOKENS.test(id) ? "max_completion_tokens" : "max_tokens";
  return {
    ...extra_body,
    model: id,
    ...(temperature !== undefined && { temperature }),
    ...(max_tokens !== undefined && { [limit]: max_tokens }),
  };
}
