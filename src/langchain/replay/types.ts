import type { RequestDifference } from "../../analysis/request-diff.js";
import type { ResolvedModel } from "../../settings/resolve-model.js";
import type { ChatRequest } from "../../trace/chat.js";
import type { RecordedError } from "../../trace/events.js";
import type { Run } from "../../trace/run.js";

export interface ReplayDifference extends Omit<RequestDifference, "kind"> {
  kind: RequestDifference["kind"] | "extra_call" | "missing_call" | "tool_call" | "outcome";
  /** The recorded step. Null for what comes after the last. */
  step: number | null;
}

export interface ReplayResult {
  /** The recording. */
  trace_id: string;
  scripted: boolean;
  /** Whether every step that was replayed is as recorded. */
  matches: boolean;
  difference: ReplayDifference | null;
  /** How many model calls and tool results came from the recording. */
  replayed: { decisions: number; tools: number };
  /** How many models were called and tools executed. */
  live: { decisions: number; tools: number };
  /** What was not compared, and why. */
  notes: string[];
  /** For a replay that goes on live: the step, the new run, and what ended that run if it failed. */
  from: number | null;
  run: Run | null;
  error: RecordedError | null;
}

export interface LivePlan {
  from: number;
  /** Where a request goes that the recording made to `recordedModel`, and in what form. */
  route(request: ChatRequest, recordedModel: string | null): { model: ResolvedModel; request: ChatRequest };
}
