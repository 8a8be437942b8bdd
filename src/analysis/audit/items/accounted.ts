import { toolName } from "../../../trace/chat.js";
import type { DecisionStep, Run, ToolStep } from "../../../trace/run.js";
import type { Flag, Outcome } from "../types.js";
import { argumentChange } from "./argument-change.js";
import { outcome, partialTrace, unseenSteps } from "./outcome.js";

/** What is known of one agent, the run's own or a subagent, at some point of the run. */
interface Agent {
  last: DecisionStep;
  /** The graph nodes in which it has carried out a model's calls. */
  nodes: Set<string | null>;
  /** The calls since `last` that failed or hung, and so may be tried again. */
  failed: Set<string>;
}

const INFERRED = "The record holds what the model was told of a call, not what the tool was given.";
const BY_CODE = "A tool was called by the program's own code, or on a decision made before this run began.";
const RESUMED = "The run carries out a call that was decided before it was paused.";

/** Does every executed tool call follow from a recorded decision, with the same arguments? */
export function accounted(run: Run): Outcome {
  const flags: Flag[] = [];
  const agents = new Map<number | null, Agent>();
  const offered = new Set(run.tools.map((entry) => entry && toolName(entry.tool)));
  let unchecked = partialTrace(run);

  function judge(step: ToolStep, agent: Agent | undefined): { text?: string; unchecked?: string | undefined } {
    const decision = run.steps[(step.decision_step ?? 0) - 1];
    if (decision?.type === "llm_decision") {
      agent?.nodes.add(step.node);
      if (step.inferred || run.source === "messages") return { unchecked: INFERRED };
      return argumentChange(run, decision, step);
    }
    if (step.retry_of !== null || agent?.failed.has(step.tool + step.input)) return {};
    // What a tool does to get its result is part of the call that was asked for.
    if (!agent && step.inside_step !== null && !run.resume) return {};
    if (!agent) return { unchecked: run.resume ? RESUMED : BY_CODE };
    const isLoopNode = step.node === null || agent.nodes.has(step.node);
    const isInLoop = isLoopNode && (agent.last.calls.length > 0 || offered.has(step.tool));
    if (!isInLoop && run.source !== "messages") return step.inside_step === null ? { unchecked: BY_CODE } : {};
    const gap = unseenSteps(run);
    return gap ? { unchecked: gap } : { text: `The tool ${step.tool} ran, though no recorded decision asked for it.` };
  }

  for (const step of run.steps) {
    const agent = agents.get(step.inside_step);
    if (step.type === "llm_decision") {
      agents.set(step.inside_step, { last: step, nodes: agent?.nodes ?? new Set(), failed: new Set() });
      continue;
    }
    const wasRejected = step.inferred && step.error !== null;
    if (wasRejected || (step.kind === "retriever" && step.decision_step === null)) continue;
    const verdict = judge(step, agent);
    if (verdict.text) flags.push({ text: verdict.text, step: step.step });
    unchecked ??= verdict.unchecked;
    if (step.error || !step.finished) agent?.failed.add(step.tool + step.input);
    else agent?.failed.delete(step.tool + step.input);
  }
  return outcome(flags, unchecked ?? unseenSteps(run));
}
