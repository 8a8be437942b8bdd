import { redactRun } from "../../analysis/redact-run.js";
import type { Redactor } from "../../trace/redaction/redactor.js";
import type { Run } from "../../trace/run.js";
import { shorten } from "./packed-run.js";

/**
 * Returns a function that takes the secrets out of a run. A trace was redacted as it was written, but a report is
 * passed on, so one that still holds a secret is treated like a foreign log.
 */
export function runCleaner(redactor: Redactor): (run: Run) => Run {
  const clean = new Set<string>();
  function isClean(value: unknown): boolean {
    if (typeof value === "object" && value !== null) return Object.values(value).every(isClean);
    if (typeof value !== "string" || clean.has(value)) return true;
    return redactor.text(value) === value && Boolean(clean.add(value));
  }
  return (run) => {
    if (run.source !== "trace") return redactRun(run, { redactor });
    return isClean(shorten(run)) ? run : redactRun({ ...run, source: "basic" }, { redactor });
  };
}
