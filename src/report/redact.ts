import { keyVariableCount, knownKeys } from "../settings/known-keys.js";
import { createRedactor } from "../trace/redaction/redactor.js";

let current = { count: -1, redactor: createRedactor() };

/** For text on its way to a person. Errors, and logs that others wrote, have not been redacted before. */
export function redact(text: string): string {
  const count = keyVariableCount();
  if (count !== current.count) current = { count, redactor: createRedactor({ secrets: knownKeys() }) };
  return current.redactor.text(text);
}
