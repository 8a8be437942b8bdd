// The decision chain, as `explain --json` prints it. `docs/explain.md` is its reference.
import type { Usage } from "../../trace/chat.js";
import type { Finding } from "../../trace/finding.js";
import type { Json } from "../../trace/json.js";
import type { RebuiltRequest } from "../../trace/request.js";
import type { Call, DecisionStep, Run, ToolStep } from "../../trace/run.js";
import type { PassageKind } from "../context/passages.js";
import type { Totals } from "../cost/totals.js";
import type { Evidence } from "../evidence/source.js";
import type { ReasoningSource } from "./reasoning.js";

export interface RunTotals extends Totals {
  total_steps: number;
  total_latency_ms: number | null;
}

export interface RunSummary extends Omit<Run, "steps" | "messages" | "tools" | "findings" | "file">, RunTotals {
  /** The tools that the agent itself called, in order. */
  tool_sequence: string[];
}

export interface DecisionChain extends RunSummary {
  steps: ChainStep[];
}

export interface NewInput {
  kind: PassageKind;
  step: number | null;
  excerpt: string;
}

export interface ChainDecision extends Omit<DecisionStep, "request" | "reply" | "calls"> {
  /** What is new since the same agent's last decision, as a line and as data. Null where that was not recorded. */
  input_summary: string;
  new_input: NewInput[] | null;
  /** How many messages of that last decision are gone or rewritten. */
  dropped_messages: number;
  output_summary: string;
  /** The start of what it said to the user. */
  said: string;
  /** Null where unknown. */
  tools_offered: string[] | null;
  tool_selected: string | null;
  tool_calls: Call[];
  reasoning_trace: string | null;
  reasoning_source: ReasoningSource | null;
  /** The best kind of reason there is: a cause confirmed by experiment, or the model's own account. */
  reasoning_kind: "tested" | "stated" | null;
  /** The latest finding of `why` for each question that was asked of this decision. */
  findings: Finding[];
  finish_reason: string | null;
  usage: Usage | null;
  cost_usd: number | null;
}

export interface ChainToolCall extends Omit<ToolStep, "output" | "artifact"> {
  /** Empty where there is no result. */
  output_summary: string;
  /** The call was refused and never ran. */
  rejected: boolean;
  evidence: Evidence[];
}

export type ChainStep = ChainDecision | ChainToolCall;

export interface WholeDecision extends ChainDecision {
  /** In OpenAI chat form; null where it was not recorded. */
  request: RebuiltRequest["request"] | null;
  request_basis: RebuiltRequest["basis"] | null;
  request_altered: RebuiltRequest["altered"];
  reply: DecisionStep["reply"];
}

interface WholeToolCall extends ChainToolCall {
  output: string | null;
  artifact: Json | null;
}

export type WholeStep = (WholeDecision | WholeToolCall) & Pick<Run, "trace_id" | "scripted">;
