// Divides what models were shown by who wrote it. A model's own words are in no passage.
import { isSystem } from "../../trace/chat.js";
import type { DecisionStep, Run, ToolStep } from "../../trace/run.js";
import { type Addition, additionsOf } from "./growing-prompts.js";

export type PassageKind = "task" | "user" | "system" | "tool_result";

export interface Passage {
  kind: PassageKind;
  /** The step that gave the result or, for a subagent's task, the step that the subagent runs inside. */
  step: number | null;
  /** The id of the message it came in, and its place in that message's text. */
  message: number;
  offset: number;
  text: string;
  /** For a result: the input of the call that it answers. */
  input?: string;
}

export interface RunContext {
  run: Run;
  /** Both by message id. */
  additions: (Addition | undefined)[];
  passages: (Passage[] | undefined)[];
}

/** A decision made in the text protocol, whose reply and result come back inside the next prompt. */
interface TextTurn {
  decision: DecisionStep;
  reply: string;
  result: ToolStep | undefined;
}

export function contextOf(run: Run): RunContext {
  const additions = additionsOf(run);
  const firstUse = firstUses(run);
  const turns = textTurns(run);
  const textAgents = new Set(turns.filter((turn) => turn !== undefined).map(({ decision }) => decision.inside_step));
  const inputs = new Map<string | undefined, string>();
  const briefed = new Set<number>();

  function divide(id: number): Passage[] {
    const entry = run.messages[id];
    const addition = additions[id];
    if (!entry || !addition) return [];
    const { message } = entry;
    const whole: Passage = { kind: "user", step: null, message: id, offset: addition.offset, text: addition.text };
    const from = entry.step === null ? undefined : run.steps[entry.step - 1];
    const before = run.steps[(firstUse.get(id)?.step ?? 0) - 2];
    const isTextResult = before?.type === "tool_call" && turns[(before.decision_step ?? 0) - 1] !== undefined;
    const observed = isTextResult ? observationIn(whole, message.role, before) : null;
    if (observed) return [observed];
    if (message.role === "assistant") {
      for (const call of message.tool_calls ?? []) inputs.set(call.id, call.function?.arguments);
      return [];
    }
    if (from?.type === "tool_call") return [{ ...whole, kind: "tool_result", step: from.step, input: from.input }];
    if (message.role === "tool" || message.role === "function") {
      return [{ ...whole, kind: "tool_result", input: inputs.get(message.tool_call_id) }];
    }

    const decision = firstUse.get(id);
    const inside = decision?.inside_step ?? null;
    const since = addition.base === null ? (inside ?? 0) : (firstUse.get(addition.base)?.step ?? 1) - 1;
    const isTextAgent = textAgents.has(inside);
    const earlier = isTextAgent ? turns.slice(since, (decision?.step ?? 1) - 1) : [];
    const [head, ...results] = splitTurns(
      whole,
      earlier.filter((turn): turn is TextTurn => turn?.decision.inside_step === inside),
    );
    if (isSystem(message)) return [{ ...head, kind: "system" }, ...results];
    if (addition.base !== null) return [head, ...results];
    const caller = inside === null ? undefined : run.steps[inside - 1];
    if (inside !== null && !isTextAgent && !briefed.has(inside)) {
      briefed.add(inside);
      return [{ ...head, kind: "task", step: inside }];
    }
    const task = caller?.type === "tool_call" ? caller.input : run.task;
    return [...splitTask(head, task, inside, isTextAgent), ...results];
  }

  const passages = additions.map((_, id) => divide(id).filter(({ text }) => /\S/.test(text) || !additions[id]?.text));
  return { run, additions, passages };
}

/** The decision that first showed each message. Ids are given out in order of first use. */
function firstUses(run: Run): Map<number, DecisionStep> {
  const uses = new Map<number, DecisionStep>();
  let next = 0;
  for (const step of run.steps) {
    if (step.type !== "llm_decision") continue;
    const unseen = next;
    for (const [first, last] of step.request?.messages ?? []) {
      for (let id = Math.max(first, unseen); id <= last && id < run.messages.length; id++) uses.set(id, step);
      next = Math.max(next, last + 1);
    }
  }
  return uses;
}

/** By place in `run.steps`. */
function textTurns({ steps }: Run): (TextTurn | undefined)[] {
  const results = new Map<number | null, ToolStep>();
  for (const step of steps) if (step.type === "tool_call") results.set(step.decision_step, step);
  return steps.map((decision) => {
    if (decision.type !== "llm_decision" || decision.calls.length === 0) return undefined;
    const reply = decision.reply?.tool_calls.length === 0 ? decision.reply.text.trim() : "";
    return reply ? { decision, reply, result: results.get(decision.step) } : undefined;
  });
}

/** A text agent's result where it is a message of its own, or follows the model's reply in one, as in CrewAI. */
function observationIn(whole: Passage, role: string, { step, input, output }: ToolStep): Passage | null {
  const at = output ? whole.text.lastIndexOf(output) : -1;
  if (!output || at < 0) return null;
  const lead = role === "assistant" ? /\n[ \t]*Observation[:：] ?$/ : /^\s*(?:Observation[:：] ?)?$/;
  const isResult = lead.test(whole.text.slice(0, at)) && whole.text.slice(at + output.length).trim() === "";
  return isResult ? { ...part(whole, at, at + output.length), kind: "tool_result", step, input } : null;
}

/** The text before the first of the model's turns, then the observation after each. */
function splitTurns(whole: Passage, turns: TextTurn[]): [Passage, ...Passage[]] {
  let cursor = 0;
  const found = turns.flatMap((turn) => {
    const start = whole.text.indexOf(turn.reply, cursor);
    if (start < 0) return [];
    cursor = start + turn.reply.length;
    return [{ start, end: cursor, result: turn.result }];
  });
  const observations = found.map(({ end, result }, index): Passage => {
    const rest = part(whole, end, found[index + 1]?.start);
    const label = /^\s*(?:Observation[:：] ?)?/.exec(rest.text)?.[0].length ?? 0;
    const at = result?.output ? rest.text.indexOf(result.output, label) : -1;
    const observed = result?.output && at >= 0 ? part(rest, at, at + result.output.length) : part(rest, label);
    return { ...observed, kind: "tool_result", step: result?.step ?? null, input: result?.input };
  });
  const head = part(whole, 0, found[0]?.start);
  return [/^\s*Thought[:：]\s*$/.test(head.text) ? part(head, 0, 0) : head, ...observations];
}

/** A text agent's instructions and its task share one message. */
function splitTask(head: Passage, task: string | null, step: number | null, isTextAgent: boolean): Passage[] {
  if (head.text.trim() === task?.trim()) return [{ ...head, kind: "task", step }];
  const at = task && isTextAgent ? head.text.lastIndexOf(task) : -1;
  if (!task || at < 0) return [head];
  const prompt: Passage = { ...head, kind: "system" };
  const end = at + task.length;
  return [part(prompt, 0, at), { ...part(head, at, end), kind: "task", step }, part(prompt, end)];
}

function part(passage: Passage, start: number, end?: number): Passage {
  return { ...passage, offset: passage.offset + start, text: passage.text.slice(start, end) };
}
