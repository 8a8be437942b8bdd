import { createRedactor } from "../trace/redaction/redactor.js";

/** For text that was not redacted when it was written, such as an error's message. */
export function redact(text: string): string {
  return createRedactor().text(text);
}
