// A run's behaviour as a list of turns, free of ids, times and the order of parallel calls.
import { isRecord, type Json } from "../../trace/json.js";
import { textCall } from "../../trace/new-run.js";
import type { Run } from "../../trace/run.js";
import { excerpt, textOf } from "../chain/excerpt.js";

export interface TurnCall {
  tool: string;
  arguments: Json;
}

/** The calls of one decision. The last turn of every run has none: it is where the run answers or stops. */
export interface Turn {
  /** Null for the last turn of a run that stopped without another decision. */
  step: number | null;
  /** Sorted, with sorted keys. */
  calls: TurnCall[];
}

/** The agent's own turns. Words to the user along the way, failed calls and subagents' turns are left out. */
export function turnsOf({ steps }: Run): Turn[] {
  const turns: Turn[] = [];
  let answer: number | null = null;
  for (const step of steps) {
    const isOwn =
      step.type === "llm_decision"
        ? !step.error && step.finished
        : step.decision_step === null && step.retry_of === null;
    if (step.inside_step !== null || !isOwn) continue;
    const calls = step.type === "llm_decision" ? step.calls : [textCall(step.tool, step.input)];
    answer = calls.length === 0 ? step.step : null;
    if (calls.length > 0) turns.push({ step: step.step, calls: sortedCalls(calls) });
  }
  return [...turns, { step: answer, calls: [] }];
}

export function sortedCalls(calls: TurnCall[]): TurnCall[] {
  const all = calls.map(({ tool, arguments: given }) => ({ tool, arguments: withSortedKeys(given) }));
  return all.length < 2
    ? all
    : all.sort((a, b) => order(a.tool, b.tool) || order(JSON.stringify(a), JSON.stringify(b)));
}

/** Equal for turns that call the same tools. */
export function toolsKey({ calls }: Pick<Turn, "calls">): string {
  return JSON.stringify(calls.map(({ tool }) => tool));
}

/** Equal for turns that call the same tools with the same arguments. */
export function callsKey({ calls }: Pick<Turn, "calls">): string {
  return JSON.stringify(calls);
}

/** Whether a row of an alignment holds the same calls for every run. */
export function isSameRow(row: (Turn | null)[]): boolean {
  return new Set(row.map((turn) => turn && callsKey(turn))).size === 1;
}

/** Such as `read_file(a.md) + search(port)`. */
export function turnText({ step, calls }: Turn, { withArguments = true } = {}): string {
  if (calls.length === 0) return step === null ? "(stops)" : "(answers)";
  const valuesOf = (given: Json): string => (isRecord(given) ? Object.values(given) : [given]).map(textOf).join(", ");
  return calls
    .map(({ tool, arguments: given }) => (withArguments ? `${tool}(${excerpt(valuesOf(given), 120)})` : tool))
    .join(" + ");
}

function withSortedKeys(value: Json): Json {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).sort(([a], [b]) => order(a, b));
  return Object.fromEntries(entries.map(([key, inner]) => [key, withSortedKeys(inner)]));
}

/** By code unit, so that the result is the same under every locale. */
function order(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
