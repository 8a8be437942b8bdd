import { isToolError } from "../../analysis/audit/items/tool-failure.js";
import { answerOf } from "../../analysis/chain/reasoning.js";
import type { Pricer } from "../../analysis/cost/pricer.js";
import { toolName } from "../../trace/chat.js";
import type { RecordedError } from "../../trace/events.js";
import { parseJson } from "../../trace/json.js";
import type { Run, Step, ToolStep } from "../../trace/run.js";
import { decisionAttributes } from "./decision-attributes.js";
import { messageChooser } from "./shown-messages.js";
import { type Attributes, clip, ROOT, refOf, type Span } from "./span.js";

interface SpanOptions {
  /** Whether to make the span of this step, or of `ROOT`. */
  wanted: (step: number) => boolean;
  /** OTLP has no span without a time, so a run without any is placed here, in Unix seconds. */
  fallbackTime: number;
  price: Pricer;
}

/** Keeps steps without times in their order. */
const TICK = 1e-6;
const NO_END: RecordedError = { name: "Unfinished", message: "No end was recorded." };

/** The time of the last thing that a run is known to have done. */
export function lastActivity({ started_at, ended_at, steps }: Run): number | null {
  const ends = steps.map((step) => (step.started_at ?? 0) + (step.latency_ms ?? 0) / 1000);
  return ends.reduce((a, b) => Math.max(a, b), ended_at ?? started_at ?? 0) || null;
}

/** A run's spans, one at a time and parents first. The run must be redacted already. */
export function* spansOf(run: Run, { wanted, fallbackTime, price }: SpanOptions): Generator<Span> {
  const begin = run.started_at ?? fallbackTime;
  const end = run.ended_at ?? lastActivity(run) ?? begin + run.steps.length * TICK;
  if (wanted(ROOT)) yield rootSpan(run, begin, end);
  const choose = messageChooser(run);
  let start = begin;
  for (const step of run.steps) {
    start = step.started_at ?? start + TICK;
    const shown = step.type === "llm_decision" && step.request ? choose(step.request) : null;
    if (!wanted(step.step)) continue;
    const span = stepSpan(run, step, start);
    if (step.type === "tool_call") Object.assign(span.attributes, toolAttributes(run, step));
    else {
      Object.assign(span.attributes, decisionAttributes(run, step, shown), { "llm.cost.total": price(step) });
      const retries = step.retries.map(({ attempt, delay_ms, error }) => ({
        name: "retry",
        time: start,
        attributes: { attempt, delay_ms, ...exception(error) },
      }));
      span.events.unshift(...retries);
    }
    yield span;
  }
}

function rootSpan(run: Run, start: number, end: number): Span {
  const { status, replay_of, resumes } = run;
  const isFine = status === "ok" || status === "paused";
  const stopped = status === "unfinished" ? NO_END : { name: status, message: `The run ended with status ${status}.` };
  const link = (id: string | null | undefined, relation: string): Span["links"] =>
    id ? [{ ...refOf(id, ROOT), attributes: { "decision_tracer.relation": relation } }] : [];
  const span: Span = {
    ...refOf(run.trace_id, ROOT),
    parentId: null,
    name: named("invoke_agent", run.name),
    kind: "internal",
    start,
    end,
    status: { code: status === "ok" ? "ok" : "unset" },
    events: [],
    links: [...link(resumes, "resumes"), ...link(replay_of?.trace_id, "replay_of")],
    attributes: {
      ...runAttributes(run),
      "gen_ai.operation.name": "invoke_agent",
      "openinference.span.kind": "AGENT",
      "gen_ai.agent.name": run.name,
      "agent.name": run.name,
      "gen_ai.request.model": run.model,
      "input.value": run.task && clip(run.task),
      "output.value": run.final_output && clip(answerOf(run) ?? ""),
      "tag.tags": run.tags.length > 0 ? run.tags : null,
      metadata: Object.keys(run.metadata).length > 0 ? clip(JSON.stringify(run.metadata)) : null,
      "decision_tracer.status": status,
      "decision_tracer.task_id": run.task_id,
      "decision_tracer.reward": run.reward,
      "decision_tracer.git_commit": run.harness.git_commit,
      "decision_tracer.lost_events": run.lost_events || null,
      "decision_tracer.notes": run.notes.length > 0 ? run.notes.map(({ text }) => text) : null,
      "decision_tracer.unknown_time": unknownTime(run.started_at, run.ended_at),
    },
  };
  return withError(span, run.error ?? (isFine ? null : stopped));
}

function stepSpan(run: Run, step: Step, start: number): Span {
  const isTool = step.type === "tool_call";
  const link = (other: number | null, relation: string): Span["links"] =>
    other === null ? [] : [{ ...refOf(run.trace_id, other), attributes: { "decision_tracer.relation": relation } }];
  const span: Span = {
    ...refOf(run.trace_id, step.step),
    parentId: refOf(run.trace_id, step.inside_step ?? ROOT).spanId,
    name: isTool ? named(operationOf(step), step.tool) : named("chat", step.model ?? step.reply?.model),
    kind: isTool ? "internal" : "client",
    start,
    end: start + Math.max(step.latency_ms ?? 0, 0) / 1000,
    status: { code: isTool && step.paused ? "unset" : "ok" },
    events: [],
    links: [...link(step.retry_of, "retry_of"), ...link(isTool ? step.decision_step : null, "chosen_by")],
    attributes: {
      ...runAttributes(run),
      "decision_tracer.step": step.step,
      "decision_tracer.retry_of": step.retry_of,
      "decision_tracer.node": step.node,
      "decision_tracer.unknown_time": unknownTime(step.started_at, step.latency_ms),
    },
  };
  const told = isTool && isToolError(run, step) ? { name: "ToolError", message: step.output ?? "" } : null;
  return withError(span, step.error ?? told ?? (step.finished ? null : NO_END));
}

function runAttributes({ trace_id, thread_id, scripted }: Run): Attributes {
  return {
    "gen_ai.conversation.id": thread_id,
    "session.id": thread_id,
    "decision_tracer.run_id": trace_id,
    "decision_tracer.scripted": scripted || null,
  };
}

function toolAttributes(run: Run, step: ToolStep): Attributes {
  const input = clip(step.input);
  const output = step.output && clip(step.output);
  const common = {
    "gen_ai.operation.name": operationOf(step),
    "openinference.span.kind": step.kind.toUpperCase(),
    "input.value": input,
    "input.mime_type": input.startsWith("{") && parseJson(input) ? "application/json" : "text/plain",
    "output.value": output,
    "decision_tracer.inferred": step.inferred || null,
    "decision_tracer.paused": step.paused || null,
  };
  if (step.kind === "retriever") return { ...common, "gen_ai.retrieval.query.text": input };
  const decision = run.steps[(step.decision_step ?? 0) - 1];
  const callId = decision?.type === "llm_decision" ? decision.calls[step.call_index ?? -1]?.id : null;
  const schema = run.tools.find((entry) => entry && toolName(entry.tool) === step.tool)?.tool.function;
  return {
    ...common,
    "gen_ai.tool.name": step.tool,
    "gen_ai.tool.description": schema?.description,
    "gen_ai.tool.call.id": callId,
    "gen_ai.tool.call.arguments": input,
    "gen_ai.tool.call.result": isToolError(run, step) ? null : output,
    "tool.name": step.tool,
    "tool.id": callId,
    "tool.description": schema?.description,
    "tool.parameters": JSON.stringify(schema?.parameters),
  };
}

function withError(span: Span, error: RecordedError | null): Span {
  if (!error) return span;
  span.status = { code: "error", message: clip(error.message) };
  span.attributes["error.type"] = error.code ?? error.name;
  span.events.push({ name: "exception", time: span.end, attributes: exception(error) });
  return span;
}

const exception = ({ name, message }: RecordedError): Attributes => ({
  "exception.type": name,
  "exception.message": clip(message),
});
const named = (operation: string, name?: string | null): string => (name ? `${operation} ${name}` : operation);
const operationOf = ({ kind }: ToolStep): string => (kind === "tool" ? "execute_tool" : "retrieval");

function unknownTime(start: number | null, end: number | null): string | null {
  if (start === null) return "start and end";
  return end === null ? "end" : null;
}
