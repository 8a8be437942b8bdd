// The run that events fold into. Every kind of input becomes this, so the rest knows one shape.
import type { ChatMessage, ChatTool, Reply } from "./chat.js";
import type { Alteration, IdRange, Limits, ParentLink, RecordedError, RunStatus } from "./events.js";
import type { Finding } from "./finding.js";
import type { Json, JsonObject } from "./json.js";

export interface Run {
  trace_id: string;
  source: "trace" | "basic" | "messages";
  /** The file that holds its first line, where it was read from one. */
  file: string | null;
  name: string | null;
  task: string | null;
  /** From a message log's own fields, or from the run's metadata under the same names. */
  task_id: string | null;
  trial: number | null;
  reward: number | null;
  /** The model of the first decision. */
  model: string | null;
  scripted: boolean;
  harness: Harness;
  tags: string[];
  metadata: JsonObject;
  thread_id: string | null;
  /** Unix seconds. Message logs have no times. */
  started_at: number | null;
  ended_at: number | null;
  status: RunStatus;
  error: RecordedError | null;
  final_output: string | null;
  /** What `interrupt()` was given, in a paused run. */
  interrupts: Json[];
  /** Whether it continues a paused run, and that run's id where the reader has seen it. */
  resume: boolean;
  resumes: string | null;
  /** Set where `replay` made this run. Its steps before that one repeat the parent's. */
  replay_of: ParentLink | null;
  /** The `include_` switches that were off. */
  excluded: string[];
  /** Events that the writer could not write or the reader did not find. */
  lost_events: number;
  /** What a reader must know to trust the chain, such as that it is partial, each with its remedy. */
  notes: RunNote[];
  steps: Step[];
  /** What `why` has found out about its decisions, oldest first. */
  findings: Finding[];
  /** Every distinct message and tool schema, by id. Decisions refer to them. An id is absent if its line is. */
  messages: (PooledMessage | undefined)[];
  tools: (PooledTool | undefined)[];
}

export interface RunNote {
  code: "partial" | "lost_events" | "other_runs_lost";
  text: string;
}

export interface Harness {
  system_prompt: string | null;
  /** Null where the tools on offer are unknown. */
  tools: ChatTool[] | null;
  limits: Limits | null;
  git_commit: string | null;
}

export interface PooledMessage {
  message: ChatMessage;
  /** The step whose reply or result this message carries, if any. */
  step: number | null;
  /** For a growing text prompt: the message it continues, and how much of that one's text it keeps. */
  extends: { id: number; keep: number } | null;
  altered: (Alteration | "missing")[];
}

export interface PooledTool {
  tool: ChatTool;
  altered: Alteration[];
}

interface StepBase {
  /** The place in `steps`, from 1. */
  step: number;
  /** The step that caused this one: the failed attempt before it, else the tool it runs inside. */
  parent_step: number | null;
  /** The tool or retriever step it runs inside; null for the agent's own steps. */
  inside_step: number | null;
  retry_of: number | null;
  node: string | null;
  started_at: number | null;
  latency_ms: number | null;
  /** False where no end was recorded. */
  finished: boolean;
  error: RecordedError | null;
  altered: Alteration[];
}

export interface DecisionStep extends StepBase {
  type: "llm_decision";
  model: string | null;
  /** Null where the request was not recorded. `requestOf` rebuilds it. */
  request: RecordedRequest | null;
  reply: Reply | null;
  /** What it chose to do, from native tool calls or from a text action. */
  calls: Call[];
  retries: { attempt: number; delay_ms: number; error: RecordedError }[];
}

export interface RecordedRequest {
  exact: boolean;
  messages: IdRange[];
  tools: IdRange[] | null;
  params: JsonObject;
  /** What was changed in `params`; messages and tools carry their own marks. */
  altered: (Alteration | "missing")[];
}

export interface Call {
  id: string | null;
  tool: string;
  /** Parsed where the text is JSON, else the text itself. */
  arguments: Json;
  /** A native call whose arguments are not JSON. */
  malformed: boolean;
}

export interface ToolStep extends StepBase {
  type: "tool_call";
  kind: "tool" | "retriever";
  tool: string;
  input: string;
  output: string | null;
  artifact: Json | null;
  /** The decision that asked for it, and the place among that decision's `calls`. */
  decision_step: number | null;
  call_index: number | null;
  /** Known only from the answer the model was given. With an `error`, the call was rejected and never ran. */
  inferred: boolean;
  /** It stopped at an `interrupt()`. */
  paused: boolean;
}

export type Step = DecisionStep | ToolStep;
