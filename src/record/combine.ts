// Several tracers can see one run. It is recorded once, and what any of them was told to keep out stays out.
import type { Include } from "./privacy.js";
import { type Recording, redactorSource, type TracingOptions } from "./recording.js";

/** `own` with the privacy that all of `heeded` ask for, and the key and listeners of those that share its file. */
export function combine(own: Recording, heeded: Recording[]): Recording {
  if (heeded.length === 1) return own;
  const writers = heeded.filter(({ place }) => place === own.place);
  const signer = writers.find(({ options }) => options.signingKey) ?? writers.find(({ signingKey }) => signingKey);
  return {
    ...own,
    signingKey: signer?.signingKey ?? null,
    listeners: [...new Set(writers.flatMap(({ listeners }) => listeners))],
    include: {
      prompts: allow(heeded, "prompts", "includePrompts"),
      tool_io: allow(heeded, "tool_io", "includeToolIo"),
      replies: allow(heeded, "replies", "includeReplies"),
    },
    redactor: redactorFor(heeded) ?? own.redactor,
  };
}

/** An option still beats the settings, which a tracer that this library adds by itself merely follows. */
function allow(recordings: Recording[], name: keyof Include, option: keyof TracingOptions): boolean {
  const chosen = recordings.filter(({ options }) => options[option] !== undefined);
  return (chosen.length > 0 ? chosen : recordings).every(({ include }) => include[name]);
}

/** One redactor and not a row of them, where the first could cut up what the second looks for. */
function redactorFor(recordings: Recording[]): Recording["redactor"] | undefined {
  const own = recordings.filter(({ redaction }) => redaction);
  if (own.length <= 1) return own[0]?.redactor;
  const patterns = own.flatMap(({ redaction }) => redaction?.patterns ?? []);
  const functions = [...new Set(own.flatMap(({ redaction }) => redaction?.redact ?? []))];
  return redactorSource({
    secrets: own.flatMap(({ redaction }) => redaction?.secrets ?? []),
    patterns: [...new Map(patterns.map((pattern) => [String(pattern), pattern])).values()],
    redact: (text) => functions.reduce((shown, redact) => (typeof shown === "string" ? redact(shown) : shown), text),
  });
}
