// The types of `trace/events.ts`, checked once at the edge.
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { type EventName, FORMAT_VERSION, RUN_STATUSES } from "../../trace/events.js";
import { isRecord, type JsonObject } from "../../trace/json.js";
import { chatMessage, chatTool, toolCall } from "./chat-shapes.js";
import {
  boolean,
  count,
  faultOf,
  is,
  list,
  nullable,
  number,
  object,
  oneOf,
  present,
  type Shape,
  string,
} from "./shape.js";
import { isSeconds } from "./time.js";

const MAX_STEP = 100_000_000;
const HELD_FIELDS = ["content", "tool_calls", "reasoning_content"];

const flag = oneOf(true);
const altered = list(oneOf("redacted", "marker", "omitted"));
const status = oneOf(...RUN_STATUSES);
const error = object({ name: string, message: string }, { code: string, fix: string });
const tokens = nullable(number);
const usage = object({ input_tokens: tokens, output_tokens: tokens, cached_tokens: tokens, reasoning_tokens: tokens });
const range = is(
  "a first and a last id",
  (ids) => Array.isArray(ids) && ids.length === 2 && !count(ids[0]) && !count(ids[1]) && ids[0] <= ids[1],
);
const from = is(
  "message fields with event numbers",
  (value) => isRecord(value) && Object.entries(value).every(([key, step]) => HELD_FIELDS.includes(key) && !count(step)),
);
const storedMessage = object(
  { id: count, message: chatMessage },
  { from, extends: object({ id: count, keep: count }), altered },
);
const storedTool = object({ id: count, tool: chatTool }, { altered });
const rangesOr = (stored: Shape): Shape => list((entry) => (Array.isArray(entry) ? range : stored)(entry));

const header = object(
  {
    format: oneOf(FORMAT_VERSION),
    model: nullable(string),
    harness: object({
      prompt: nullable(storedMessage),
      tools: nullable(list(storedTool)),
      limits: nullable(object({}, { max_steps: number, tool_timeout_seconds: number })),
      git_commit: nullable(string),
    }),
  },
  {
    root: oneOf("llm", "tool", "retriever"),
    name: string,
    run_id: string,
    task: string,
    tags: list(string),
    metadata: object({}),
    thread_id: string,
    replay_of: object({ trace_id: string, step: count }),
    resume: flag,
    partial: flag,
    excluded: list(string),
  },
);

export function isStep(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 1 && (value as number) <= MAX_STEP;
}

function event(required: Record<string, Shape>, optional: Record<string, Shape> = {}): Shape {
  const envelope = {
    step: is(`a whole number from 1 to ${MAX_STEP}`, isStep),
    timestamp: is("Unix seconds", isSeconds),
    event: string,
    trace_id: string,
    payload: object(required, { ...optional, run: header, altered }),
  };
  return object(envelope, { hash: string });
}

const place = { parent: count, retry_of: count, node: string };
const reply = {
  generations: list(string),
  tool_calls: list(toolCall),
  reasoning: string,
  reasoning_field: string,
  finish_reason: string,
  model: string,
  usage,
};
const toolStart = event(
  { tool: string, input: string },
  { ...place, call_id: string, decision: count, call_index: count, inferred: flag },
);
const toolEnd = event({ start: count, output: string }, { failed: flag, error });
const toolError = event({ start: count, error }, { output: string });

const EVENTS: Record<EventName, Shape> = {
  chain_start: event({}),
  chain_end: event({ status }, { output: string, output_from: count, error }),
  chain_error: event({ status, error }),
  llm_start: event(
    { model: nullable(string), exact: boolean, messages: rangesOr(storedMessage) },
    {
      ...place,
      scripted: flag,
      tools: rangesOr(storedTool),
      params: object({}),
      params_from: count,
      params_altered: altered,
    },
  ),
  llm_retry: event({ start: count, attempt: number, delay_ms: number, error }),
  llm_end: event({ start: count, generations: reply.generations }, { ...reply, error }),
  llm_error: event({ start: count, error }, reply),
  tool_start: toolStart,
  tool_end: toolEnd,
  tool_error: toolError,
  retriever_start: toolStart,
  retriever_end: toolEnd,
  retriever_error: toolError,
  agent_action: event(
    { tool: string, input: string },
    { decision: count, call_index: count, parent: count, log: string },
  ),
  interrupt: event({ values: list(present) }, { start: count }),
  custom: event({ name: string }, { parent: count }),
  events_lost: event({ count, reason: string }, { other_runs: count }),
  seal: event({ writer: string, sequence: count, previous: nullable(string) }),
};
const BY_NAME = new Map<unknown, Shape>(Object.entries(EVENTS));
const ANY_EVENT = event({});

/** Why `record` is not a `TraceEvent`, or null where it is one. An event of an unknown kind needs only its envelope. */
export function eventFault(record: JsonObject): string | null {
  return faultOf(BY_NAME.get(record.event) ?? ANY_EVENT, record);
}

/** The header that a run's first event carries, unchecked. */
export function headerOf({ payload }: JsonObject): JsonObject | undefined {
  return isRecord(payload) && isRecord(payload.run) && "format" in payload.run ? payload.run : undefined;
}

export function refuseNewerFormat(record: JsonObject, file: string, line: number): void {
  const format = headerOf(record)?.format;
  const version = typeof format === "string" ? Number.parseFloat(format) : format;
  if (typeof version !== "number" || !(version > FORMAT_VERSION)) return;
  throw new DecisionTracerError({
    code: "newer_format",
    problem: `${file}:${line} begins a run in trace format ${version}, and this version reads format ${FORMAT_VERSION}.`,
    fix: "Upgrade decision-tracer to read it.",
  });
}
