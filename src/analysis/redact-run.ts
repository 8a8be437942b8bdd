// Logs that others wrote were never redacted. That must be done before analysis: a key that an excerpt has cut, or
// a password parted from its name, can no longer be recognised.
import { knownKeys } from "../settings/known-keys.js";
import type { Settings } from "../settings/settings.js";
import type { Alteration } from "../trace/events.js";
import { createRedactor, type Redactor } from "../trace/redaction/redactor.js";
import { safeJson } from "../trace/redaction/safe-json.js";
import type { Run, Step } from "../trace/run.js";

export interface RedactOptions {
  /** For runs in the basic format or a message log. Default: the built-in rules, the keys and `redact_patterns`. */
  redactor?: Redactor;
  settings?: Partial<Pick<Settings, "tracing">>;
}

export function redactorOf({ redactor, settings }: RedactOptions = {}): Redactor {
  return redactor ?? createRedactor({ secrets: knownKeys(), patterns: settings?.tracing?.redact_patterns });
}

/** A copy without secrets, with each changed part marked. A run in format 1 was redacted as it was written. */
export function redactRun(run: Run, options?: RedactOptions): Run {
  if (run.source === "trace") return run;
  const redactor = redactorOf(options);
  function marked<Part extends { altered: (Alteration | "missing")[] }>(part: Part): Part {
    const marks = new Set<Alteration>();
    const copy = safeJson(part, redactor, marks) as unknown as Part;
    return marks.size === 0 ? part : { ...copy, altered: [...new Set([...part.altered, ...marks])] };
  }
  function redactStep(step: Step): Step {
    if (step.type === "tool_call" || !step.request) return marked(step);
    return { ...marked({ ...step, request: null }), request: marked(step.request) };
  }
  return {
    ...redactFacts(run, { redactor }),
    steps: run.steps.map(redactStep),
    tools: run.tools.map((entry) => entry && marked(entry)),
    messages: run.messages.map((entry) => {
      const copy = entry && marked(entry);
      // Redaction moves the place at which a growing prompt joins the one before it.
      return copy && copy !== entry ? { ...copy, extends: null } : entry;
    }),
  };
}

/** Redacts all but what finds the run again, and the steps, messages and tools, which a summary does not quote. */
export function redactFacts(run: Run, options?: RedactOptions): Run {
  if (run.source === "trace") return run;
  const { trace_id, file, steps, messages, tools, ...facts } = run;
  const safe = safeJson(facts, redactorOf(options), new Set()) as unknown as typeof facts;
  return { trace_id, file, ...safe, steps, messages, tools };
}

/** Redacts the decisions' calls alone, for analysis that quotes nothing else of the steps. */
export function redactCalls(run: Run, options?: RedactOptions): Run {
  if (run.source === "trace") return run;
  const redactor = redactorOf(options);
  const safe = <Value>(value: Value): Value => safeJson(value, redactor, new Set()) as Value;
  const steps = run.steps.map((step) =>
    step.type === "llm_decision" ? { ...step, calls: safe(step.calls) } : { ...step, input: safe(step.input) },
  );
  return { ...run, steps };
}
