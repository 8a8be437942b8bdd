import { resolve } from "node:path";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { nearest } from "../errors/nearest.js";
import { readSigningKey, SIGNING_KEY_VARIABLE } from "../settings/keys.js";
import { knownKeys } from "../settings/known-keys.js";
import { sharedSettings } from "../settings/load-settings.js";
import type { SettingsOptions } from "../settings/settings.js";
import { hasUnknownPlaceholder, PLACEHOLDER_FIX } from "../settings/trace-path.js";
import type { TraceEvent } from "../trace/events.js";
import { createRedactor, type Redactor, type RedactorOptions } from "../trace/redaction/redactor.js";
import { currentFile } from "./current-file.js";
import type { Destination } from "./event-log.js";
import { gitCommit } from "./git-commit.js";
import type { Include } from "./privacy.js";
import { same } from "./snapshot.js";
import { TraceFile } from "./trace-file.js";

/** Each option beats the settings file's `[tracing]`, which beats the default. */
export interface TracingOptions extends SettingsOptions {
  /** Whether to write the trace file. Default: true. */
  enabled?: boolean;
  /** Relative to the working folder; may hold `{date}` and `{host}`. Default: `logs/agent_trace.jsonl` in the project. */
  traceFile?: string;
  /** Whether to record system and user text. Default: true. */
  includePrompts?: boolean;
  /** Whether to record tool arguments and results. Default: true. */
  includeToolIo?: boolean;
  /** Whether to record replies and reasoning. Default: true. */
  includeReplies?: boolean;
  /** More patterns to redact, beside the built-in ones and the settings file's. */
  redactPatterns?: RegExp[];
  /** More exact values to redact. */
  secrets?: string[];
  /** Changes each text before it is written. If it throws, the whole text is hidden. */
  redact?: (text: string) => string;
  /** The Ed25519 private key that signs each run: a PEM file's path, or its text. */
  signingKey?: string;
  /** Receives each event, redacted, as it is recorded, also where `enabled` is false. */
  onEvent?: (event: TraceEvent) => void;
}

/** Where and how runs are recorded. */
export interface Recording extends Omit<Destination, "file"> {
  /** The file for a run that begins now. It can change with the date, but a run stays in the one it began in. */
  file(): TraceFile | null;
  /** The same for all tracers with one path, whichever day's `file` that is now. */
  place: object | null;
  /** As they were given. */
  options: TracingOptions;
  include: Include;
  /** What is hidden beyond the built-in rules, if anything. */
  redaction: RedactorOptions | null;
  gitCommit: string | null;
  /** Asked at the start of each run, since a key may be set after the tracer is made. */
  redactor(): Redactor;
}

const OPTION_TYPES: Record<keyof TracingOptions, string[]> = {
  config: ["string", "object"],
  enabled: ["boolean"],
  traceFile: ["string"],
  includePrompts: ["boolean"],
  includeToolIo: ["boolean"],
  includeReplies: ["boolean"],
  redactPatterns: ["array"],
  secrets: ["array"],
  redact: ["function"],
  signingKey: ["string"],
  onEvent: ["function"],
};

export function openRecording(options: TracingOptions): Recording {
  checkOptions(options);
  const { tracing, root } = sharedSettings(options);
  const enabled = options.enabled ?? tracing.enabled;
  const patterns = [...tracing.redact_patterns, ...(options.redactPatterns ?? [])];
  const keySource = options.signingKey ?? (process.env[SIGNING_KEY_VARIABLE] || tracing.signing_key_file);
  const path = options.traceFile ? resolve(options.traceFile) : tracing.trace_file;
  const { secrets, redact } = options;
  const redaction = patterns.length > 0 || secrets || redact ? { secrets, patterns, redact } : null;
  return {
    file: enabled ? currentFile(path) : () => null,
    place: enabled ? TraceFile.at(path) : null,
    signingKey: enabled && keySource ? readSigningKey(keySource) : null,
    listeners: options.onEvent ? [options.onEvent] : [],
    options,
    include: {
      prompts: options.includePrompts ?? tracing.include_prompts,
      tool_io: options.includeToolIo ?? tracing.include_tool_io,
      replies: options.includeReplies ?? tracing.include_replies,
    },
    gitCommit: enabled ? gitCommit(root) : null,
    redaction,
    redactor: redaction ? redactorSource(redaction) : defaultRedactor,
  };
}

export function redactorSource(options: RedactorOptions): () => Redactor {
  let current: { keys: string[]; redactor: Redactor } | undefined;
  return () => {
    const keys = knownKeys();
    if (!current || !same(current.keys, keys)) {
      current = { keys, redactor: createRedactor({ ...options, secrets: [...keys, ...(options.secrets ?? [])] }) };
    }
    return current.redactor;
  };
}

/** Shared, so that tracers which are made for one request each still find the schemas that others have redacted. */
const defaultRedactor = redactorSource({});

/** A misspelt privacy switch, or the text "false" from an environment variable, must not pass. */
function checkOptions(options: TracingOptions): void {
  const names = Object.keys(OPTION_TYPES);
  const code = "bad_option";
  if (typeof options !== "object" || options === null) {
    throw new DecisionTracerError({
      code,
      problem: "The tracer takes an object of options.",
      fix: 'Write: { traceFile: "…" }',
    });
  }
  for (const [name, value] of Object.entries(options)) {
    if (!names.includes(name)) {
      const fix = `Did you mean ${nearest(name, names)[0]}? Valid options: ${names.join(", ")}.`;
      throw new DecisionTracerError({ code, problem: `${name} is not a tracing option.`, fix });
    }
    const expected = OPTION_TYPES[name as keyof TracingOptions];
    const type = Array.isArray(value) ? "array" : typeof value;
    if (value !== undefined && !expected.includes(type)) {
      const fix = `Give a value of type ${expected.join(" or ")}.`;
      throw new DecisionTracerError({ code, problem: `The tracing option ${name} has type ${type}.`, fix });
    }
  }
  if (hasUnknownPlaceholder(options.traceFile ?? "")) {
    const problem = "The tracing option traceFile holds an unknown placeholder.";
    throw new DecisionTracerError({ code, problem, fix: PLACEHOLDER_FIX });
  }
}
