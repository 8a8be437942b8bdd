// Trace format 1, as it stands in the file. `docs/trace-format.md` is its reference.
import type { ChatMessage, ChatTool, ChatToolCall, Usage } from "./chat.js";
import type { Json, JsonObject } from "./json.js";

export const FORMAT_VERSION = 1;

/** Begins every signed message, so that a seal's signature can stand for nothing else. */
export const SIGNED_AS = "decision-tracer seal 1\n";

/** What stands in for text that an `include_` switch keeps out. */
export const OMITTED = "[omitted]";

/** Why recorded data differs from the original: a secret, a value JSON cannot hold, or a privacy switch. */
export type Alteration = "redacted" | "marker" | "omitted";

export const RUN_STATUSES = ["ok", "error", "step_limit", "aborted", "paused", "unfinished"] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export interface RecordedError {
  name: string;
  message: string;
  code?: string;
  fix?: string;
}

/** The first and last id of consecutive messages or tool schemas. */
export type IdRange = [first: number, last: number];

/** A message at its first use. Later requests name it by id. */
export interface StoredMessage {
  id: number;
  /** The fields that are stored in place. */
  message: ChatMessage;
  /** Fields that an earlier event holds already, each with that event's `step`. */
  from?: { content?: number; tool_calls?: number; reasoning_content?: number };
  /** The content is the first `keep` UTF-16 units of message `id`'s content, followed by the content given here. */
  extends?: { id: number; keep: number };
  altered?: Alteration[];
}

/** A tool schema at its first use. */
export interface StoredTool {
  id: number;
  tool: ChatTool;
  altered?: Alteration[];
}

export interface Limits {
  max_steps?: number;
  tool_timeout_seconds?: number;
}

/** The run that a replay branched off, and the step of that run, as `explain` numbers it, from which it went live. */
export interface ParentLink {
  trace_id: string;
  step: number;
}

/** On `chain_start`, which opens every run, also one that is a single model or tool call. */
export interface RunHeader {
  format: number;
  /** What was invoked, where that is not a chain, graph or agent. */
  root?: "llm" | "tool" | "retriever";
  /** Null where the run does not name its model until it calls it. */
  model: string | null;
  harness: {
    prompt: StoredMessage | null;
    tools: StoredTool[] | null;
    limits: Limits | null;
    git_commit: string | null;
  };
  name?: string;
  /** LangChain's id for the top-level invocation. */
  run_id?: string;
  task?: string;
  tags?: string[];
  metadata?: JsonObject;
  thread_id?: string;
  replay_of?: ParentLink;
  /** The run continues a paused one on its thread. */
  resume?: true;
  /** The tracer joined below the top of the run, so it saw only this part. */
  partial?: true;
  /** The `include_` switches that were off. */
  excluded?: ("prompts" | "tool_io" | "replies")[];
}

interface StepStart {
  /** The `step` of the tool or retriever event inside which this one runs. */
  parent?: number;
  /** The `step` of the failed attempt that this one repeats or falls back from. */
  retry_of?: number;
  /** The graph node it runs in, unless that is one of the standard agent loop's. */
  node?: string;
}

interface StepEnd {
  /** The `step` of the event that this one ends. */
  start: number;
}

interface ReplyFields {
  generations: string[];
  tool_calls?: ChatToolCall[];
  reasoning?: string;
  reasoning_field?: string;
  finish_reason?: string;
  /** The model that answered, as the server names it. */
  model?: string;
  usage?: Usage;
}

interface ToolStart extends StepStart {
  tool: string;
  input: string;
  call_id?: string;
  /** The `step` of the `llm_start` whose reply asked for this call, and the call's place in that reply. */
  decision?: number;
  call_index?: number;
  /** The tracer saw no execution: the call is known from the answer that the model was given. */
  inferred?: true;
}

export interface Payloads {
  chain_start: { inputs?: Json };
  chain_end: {
    status: RunStatus;
    /** The final answer, or the `step` of the event that holds it. */
    output?: string;
    output_from?: number;
    outputs?: Json;
    error?: RecordedError;
  };
  chain_error: { status: RunStatus; error: RecordedError };
  llm_start: StepStart & {
    model: string | null;
    /** True where this is the request that was sent; false where it is what the model was handed. */
    exact: boolean;
    /** The model is a script, as in the demo and in tests. */
    scripted?: true;
    messages: (IdRange | StoredMessage)[];
    tools?: (IdRange | StoredTool)[];
    /** The rest of the request, or the `step` of an `llm_start` that has the same. */
    params?: JsonObject;
    params_from?: number;
    params_altered?: Alteration[];
  };
  llm_retry: StepEnd & { attempt: number; delay_ms: number; error: RecordedError };
  llm_end: StepEnd & ReplyFields;
  /** Holds whatever part of a reply arrived. */
  llm_error: StepEnd & Partial<ReplyFields> & { error: RecordedError };
  tool_start: ToolStart;
  /** `failed` marks a result that the tool itself reported as an error. */
  tool_end: StepEnd & { output: string; artifact?: Json; failed?: true };
  /** `output` is what the model was told, where that is known by now. */
  tool_error: StepEnd & { error: RecordedError; output?: string };
  retriever_start: ToolStart;
  retriever_end: Payloads["tool_end"];
  retriever_error: Payloads["tool_error"];
  /** A classic executor's reading of a text reply. `log` is the reply, where no model event holds it. */
  agent_action: { decision?: number; call_index?: number; parent?: number; tool: string; input: string; log?: string };
  interrupt: { start?: number; values: Json[] };
  custom: { parent?: number; name: string; data: Json };
  /** Events that could not be written, of this run and of runs that ended meanwhile. */
  events_lost: { count: number; other_runs?: number; reason: string };
  seal: {
    /** A random id for this process and file, and the seal's number among that writer's, from 1. */
    writer: string;
    sequence: number;
    /** The `hash` of that writer's previous seal. */
    previous: string | null;
    /** The size of the run's earlier lines without their line ends, which tells a skimming reader that they are whole. */
    bytes?: number;
    /** Where a key is set: its id, and the Ed25519 signature in hex. */
    key?: string;
    signature?: string;
  };
}

export type EventName = keyof Payloads;

export type Payload<Name extends EventName> = Payloads[Name] & { run?: RunHeader; altered?: Alteration[] };

export interface EventOf<Name extends EventName> {
  step: number;
  timestamp: number;
  event: Name;
  trace_id: string;
  payload: Payload<Name>;
  /** SHA-256, in hex, of the previous line's hash and this line up to `,"hash"`. */
  hash?: string;
}

export type TraceEvent = { [Name in EventName]: EventOf<Name> }[EventName];
