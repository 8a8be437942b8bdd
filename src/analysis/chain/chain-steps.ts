import { toolName } from "../../trace/chat.js";
import { expandRanges } from "../../trace/ranges.js";
import type { Call, DecisionStep, Run, Step, ToolStep } from "../../trace/run.js";
import { contextOf } from "../context/passages.js";
import type { Pricer } from "../cost/pricer.js";
import { sourceFinder } from "../evidence/source-finder.js";
import { toolEvidence } from "../evidence/tool-evidence.js";
import { excerpt, textOf } from "./excerpt.js";
import { newInput } from "./new-input.js";
import { readReply, testedSteps } from "./reasoning.js";
import type { ChainDecision, ChainStep, ChainToolCall } from "./types.js";

/** Reads the run once, and returns a function that explains any of its steps. */
export function stepExplainer(run: Run, price: Pricer): (step: Step) => ChainStep {
  const context = contextOf(run);
  const finder = sourceFinder(context);
  const previous = previousDecisions(run);
  return (step) =>
    step.type === "tool_call"
      ? { ...toolFacts(step), evidence: toolEvidence(run, step, finder) }
      : { ...decisionFacts(run, step), ...newInput(context, step, previous.get(step)), cost_usd: price(step) };
}

/** What a decision shows by itself, without reading its context. */
function decisionFacts(
  run: Run,
  step: DecisionStep,
): Omit<ChainDecision, "input_summary" | "new_input" | "dropped_messages" | "cost_usd"> {
  const { request, reply, calls, ...place } = step;
  const { reason, said } = readReply(step);
  const own = run.findings.filter((finding) => finding.step === step.step);
  const findings = [...new Map(own.map((finding) => [`${finding.model} ${finding.match}`, finding])).values()];
  const offered = request?.tools && expandRanges(request.tools).map((id) => run.tools[id]?.tool);
  return {
    ...place,
    output_summary: excerpt(calls.length > 0 ? calls.map(callText).join(", ") : said),
    said: excerpt(said),
    tools_offered: offered?.every((tool) => tool !== undefined) ? offered.map(toolName) : null,
    tool_selected: calls[0]?.tool ?? null,
    tool_calls: calls,
    reasoning_trace: reason?.text ?? null,
    reasoning_source: reason?.source ?? null,
    reasoning_kind: own.length > 0 && testedSteps(run).has(step.step) ? "tested" : reason && "stated",
    findings,
    finish_reason: reply?.finish_reason ?? null,
    usage: reply?.usage ?? null,
  };
}

function toolFacts({ output, artifact: _, ...step }: ToolStep): Omit<ChainToolCall, "evidence"> {
  return { ...step, output_summary: excerpt(output ?? ""), rejected: step.inferred && step.error !== null };
}

function callText({ tool, arguments: given }: Call): string {
  return `${tool}(${textOf(given)})`;
}

/** Each subagent and each graph node has a history of its own. */
function previousDecisions({ steps }: Run): Map<DecisionStep, DecisionStep | undefined> {
  const last = new Map<string, DecisionStep>();
  const previous = new Map<DecisionStep, DecisionStep | undefined>();
  for (const step of steps) {
    if (step.type !== "llm_decision" || !step.request) continue;
    const agent = `${step.inside_step} ${step.node}`;
    previous.set(step, last.get(agent));
    last.set(agent, step);
  }
  return previous;
}
