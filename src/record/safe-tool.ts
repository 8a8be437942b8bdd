import type { ChatTool } from "../trace/chat.js";
import type { Alteration } from "../trace/events.js";
import type { Redactor } from "../trace/redaction/redactor.js";
import { safeJson } from "../trace/redaction/safe-json.js";
import { same, snapshot } from "./snapshot.js";

export interface SafeTool {
  /** A snapshot of the schema as it was given, to tell whether it has changed. */
  original: ChatTool;
  tool: ChatTool;
  altered: Alteration[] | undefined;
}

const MAX_KNOWN = 1024;
const byRedactor = new WeakMap<Redactor, Map<string | undefined, SafeTool>>();

/** A redacted schema. Run after run offers the same ones, and comparing a schema costs far less than redacting it. */
export function safeTool(tool: ChatTool, redactor: Redactor): SafeTool {
  const known = byRedactor.get(redactor) ?? new Map<string | undefined, SafeTool>();
  const earlier = known.get(tool.function?.name);
  if (earlier && same(earlier.original, tool)) return earlier;
  const marks = new Set<Alteration>();
  const safe = safeJson(tool, redactor, marks) as ChatTool;
  const result = { original: snapshot(tool), tool: safe, altered: marks.size > 0 ? [...marks] : undefined };
  if (known.size >= MAX_KNOWN) known.clear();
  // What could not be copied could change unnoticed.
  if (result.original !== tool) byRedactor.set(redactor, known.set(tool.function?.name, result));
  return result;
}
