// Blank runs and steps, so that each reader states only what its input knows.
import { type ChatToolCall, parseArguments } from "./chat.js";
import { OMITTED } from "./events.js";
import { parseJson } from "./json.js";
import { parseReact } from "./react-text.js";
import type { Call, DecisionStep, Run, ToolStep } from "./run.js";

export function newRun(trace_id: string, source: Run["source"]): Run {
  return {
    trace_id,
    source,
    file: null,
    name: null,
    task: null,
    task_id: null,
    trial: null,
    reward: null,
    model: null,
    scripted: false,
    harness: { system_prompt: null, tools: null, limits: null, git_commit: null },
    tags: [],
    metadata: {},
    thread_id: null,
    started_at: null,
    ended_at: null,
    status: "unfinished",
    error: null,
    final_output: null,
    interrupts: [],
    resume: false,
    resumes: null,
    replay_of: null,
    excluded: [],
    lost_events: 0,
    notes: [],
    steps: [],
    findings: [],
    messages: [],
    tools: [],
  };
}

const BLANK_STEP = {
  parent_step: null,
  inside_step: null,
  retry_of: null,
  node: null,
  started_at: null,
  latency_ms: null,
  finished: false,
  error: null,
};

/** Appends a decision to the run and returns it. */
export function addDecision(run: Run, known: Partial<DecisionStep>): DecisionStep {
  const step: DecisionStep = {
    type: "llm_decision",
    step: run.steps.length + 1,
    ...BLANK_STEP,
    altered: [],
    model: null,
    request: null,
    reply: null,
    calls: [],
    retries: [],
  };
  run.steps.push(Object.assign(step, known));
  return step;
}

/** Appends a tool call to the run and returns it. */
export function addToolStep(run: Run, known: Partial<ToolStep> & Pick<ToolStep, "tool" | "input">): ToolStep {
  const step: ToolStep = {
    type: "tool_call",
    step: run.steps.length + 1,
    ...BLANK_STEP,
    altered: [],
    kind: "tool",
    output: null,
    artifact: null,
    decision_step: null,
    call_index: null,
    inferred: false,
    paused: false,
    tool: known.tool,
    input: known.input,
  };
  run.steps.push(Object.assign(step, known));
  return step;
}

/** What a reply chose to do: its native tool calls, else its ReAct action. */
export function callsOf(reply: { text: string; tool_calls: ChatToolCall[] }): Call[] {
  if (reply.tool_calls.length === 0) {
    const action = parseReact(reply.text)?.action;
    return action ? [textCall(action.tool, action.input)] : [];
  }
  return reply.tool_calls.map(({ id, function: { name, arguments: text } }) => {
    const parsed = parseArguments(text);
    return {
      id: id || null,
      tool: name,
      arguments: parsed ?? text,
      malformed: parsed === undefined && text !== OMITTED,
    };
  });
}

/** A call from a text action, whose input is a JSON object or plain text. */
export function textCall(tool: string, input: string): Call {
  const parsed = input.startsWith("{") ? parseJson(input) : undefined;
  return { id: null, tool, arguments: parsed ?? input, malformed: false };
}
