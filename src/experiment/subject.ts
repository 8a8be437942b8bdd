import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import type { ResolvedModel } from "../settings/resolve-model.js";
import type { ChatRequest, Reply } from "../trace/chat.js";
import { isRecord } from "../trace/json.js";
import { requestOf } from "../trace/request.js";
import type { DecisionStep, Run } from "../trace/run.js";
import type { Question } from "./sampling/sampler.js";
import { portableRequest } from "./target.js";

/** The decision that an experiment is about. */
export interface Subject {
  step: DecisionStep;
  reply: Reply;
  request: ChatRequest;
  /** How the probes differ from what the model really saw. */
  notes: string[];
}

/** Step `number`, or the decision that asked for it if it is a tool call. Default: the agent's last decision. */
export function subjectOf(run: Run, number?: number): Subject {
  const step = number === undefined ? lastDecision(run) : decisionAt(run, number);
  const rebuilt = requestOf(run, step);
  const refuse = (why: string, fix: string): DecisionTracerError =>
    new DecisionTracerError({
      code: "not_repeatable",
      problem: `Step ${step.step} cannot be asked again: ${why}.`,
      fix,
    });
  if (!rebuilt)
    throw refuse("its request was not recorded", "Pass the tracer when you invoke the agent, and run it again.");
  if (rebuilt.altered.includes("omitted") || step.altered.includes("omitted")) {
    throw refuse("an include_ switch kept its text out of the trace", "Record a run with all three switches on.");
  }
  if (rebuilt.altered.includes("missing"))
    throw refuse(
      "part of its request is missing from the trace",
      "Pass every file of the trace, or choose another run.",
    );
  if (!step.reply || step.error)
    throw refuse("the call failed, so it made no decision", "Choose another step with --step.");

  const { altered, basis } = rebuilt;
  const standIns = run.source !== "trace" && !rebuilt.request.tools ? toolsFromCalls(run) : [];
  const request = standIns.length > 0 ? { ...rebuilt.request, tools: standIns } : rebuilt.request;
  const hasMedia = request.messages.some(
    ({ content }) => Array.isArray(content) && content.some(({ type }) => !/text|thinking/.test(type)),
  );
  const notes = [
    altered.includes("redacted") && "Secrets in the context were redacted, so the model saw markers in their place.",
    hasMedia && "Images and other media were left out.",
    standIns.length > 0 &&
      "This log does not hold its tools, so the model was offered those that the run called, without descriptions.",
    basis === "handed" &&
      !request.tools &&
      step.reply.tool_calls.length > 0 &&
      "The tools on offer were not recorded, so the model was offered none.",
  ];
  return { step, reply: step.reply, request, notes: notes.filter((note) => typeof note === "string") };
}

/** A model that is offered no tool can only answer, which would make any finding about its choice empty. */
function toolsFromCalls({ steps }: Run): NonNullable<ChatRequest["tools"]> {
  const tools = new Map<string, Record<string, object>>();
  for (const step of steps) {
    if (step.type !== "llm_decision" || !step.reply?.tool_calls.length) continue;
    for (const { tool, arguments: given } of step.calls) {
      const names = Object.keys(isRecord(given) ? given : {});
      tools.set(tool, { ...tools.get(tool), ...Object.fromEntries(names.map((name) => [name, {}])) });
    }
  }
  return [...tools].map(([name, properties]) => ({
    type: "function",
    function: { name, parameters: { type: "object", properties } },
  }));
}

/** Where the recording has no sampling settings at all, as a message log has none, the candidate's stand in. */
export function questionFor(run: Run, request: ChatRequest, target: ResolvedModel): Question {
  const unknown = run.source !== "trace" && request.temperature === undefined;
  return {
    target,
    request: portableRequest(unknown ? { ...request, temperature: target.temperature } : request, target),
  };
}

function lastDecision({ steps, trace_id }: Run): DecisionStep {
  const decisions = steps.filter((step) => step.type === "llm_decision");
  const last = decisions.findLast((step) => step.inside_step === null && step.reply && !step.error) ?? decisions.at(-1);
  if (last) return last;
  throw new DecisionTracerError({
    code: "unknown_step",
    problem: `Run ${trace_id} has no decision.`,
    fix: "Choose another run with --run.",
  });
}

function decisionAt({ steps, trace_id }: Run, number: number): DecisionStep {
  const named = steps[number - 1];
  const step = named?.type === "tool_call" ? steps[(named.decision_step ?? 0) - 1] : named;
  if (step?.type === "llm_decision") return step;
  throw new DecisionTracerError({
    code: "unknown_step",
    problem: named ? `No recorded decision asked for step ${number}.` : `Run ${trace_id} has no step ${number}.`,
    fix: "Take the number of a Decision from: decision-tracer explain",
  });
}
