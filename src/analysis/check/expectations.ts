import type { Expectations, ExpectedCall } from "../../settings/benchmarks.js";
import { isRecord } from "../../trace/json.js";
import type { Run } from "../../trace/run.js";
import { excerpt } from "../chain/excerpt.js";
import { answerOf } from "../chain/reasoning.js";
import { type TurnCall, turnsOf } from "../compare/turns.js";
import { textPattern } from "../text-pattern.js";
import { toolSequence } from "../tool-sequence.js";
import type { Path } from "./types.js";

const MAX_CALLS_SHOWN = 5;

export function pathOf(run: Run): Path {
  return turnsOf(run).flatMap(({ calls }) => (calls.length > 0 ? [calls] : []));
}

/** Why a run cannot count as a pass, whatever it did. */
export function runFault({ status, error, lost_events }: Run): string | null {
  if (status !== "ok") return [`The run ended with status ${status}.`, error?.message, error?.fix].join(" ").trim();
  return lost_events > 0 ? `${lost_events} of the run's events are missing.` : null;
}

/** A sentence for each expectation that the run breaks. `cost` is null where it is unknown. */
export function brokenExpectations(run: Run, expected: Expectations, cost: number | null = null): string[] {
  const { tools = [], forbidden_tools = [], order, sequence, calls = [], answer = [] } = expected;
  const { max_steps, max_cost_usd } = expected;
  const path = pathOf(run);
  const did = `The tools called were: ${toolsText(path)}.`;
  const everyTool = toolSequence(run, { nested: true });
  const steps = run.steps.filter((step) => step.type === "llm_decision" && step.inside_step === null).length;
  const said = answerOf(run) ?? "";
  return [
    ...tools.map((tool) => !everyTool.includes(tool) && `Expected a call of ${tool}. ${did}`),
    ...forbidden_tools.map((tool) => everyTool.includes(tool) && `Called ${tool}, which is forbidden.`),
    order && !hasOrder(path, order) && `Expected ${order.join(" → ")} in this order. ${did}`,
    sequence && !hasSequence(path, sequence) && `Expected exactly ${sequence.join(" → ") || "no tools"}. ${did}`,
    ...calls.map((call) => missingCall(path, call)),
    ...answer.map(
      (text) => !textPattern(text)(said) && `The answer does not match "${text}": ${excerpt(said) || "(none)"}`,
    ),
    max_steps !== undefined && steps > max_steps && `Made ${steps} model calls, and max_steps is ${max_steps}.`,
    max_cost_usd !== undefined && overCost(cost, max_cost_usd),
  ].filter((text) => typeof text === "string");
}

export function toolsText(path: Path): string {
  return path.map((calls) => calls.map(({ tool }) => tool).join(" + ")).join(" → ") || "none";
}

export function expectedCallText({ tool, arguments: given }: ExpectedCall): string {
  const shown = (_: string, value: unknown): unknown => (isRegExp(value) || isMatcher(value) ? String(value) : value);
  return given === undefined ? tool : `${tool} with ${excerpt(JSON.stringify(given, shown))}`;
}

/** Other calls may come between, and the calls of one turn stand in any order. */
function hasOrder(path: Path, order: string[]): boolean {
  let next = 0;
  for (const calls of path) {
    const left = calls.map(({ tool }) => tool);
    while (left.includes(order[next] as string)) left.splice(left.indexOf(order[next++] as string), 1);
  }
  return next === order.length;
}

function hasSequence(path: Path, sequence: string[]): boolean {
  return path.flat().length === sequence.length && hasOrder(path, sequence);
}

function missingCall(path: Path, expected: ExpectedCall): string | null {
  const made = path.flat().filter(({ tool }) => tool === expected.tool);
  if (made.some((call) => expected.arguments === undefined || fits(expected.arguments, call.arguments))) return null;
  const shown = (call: TurnCall): string => excerpt(JSON.stringify(call.arguments));
  const more = made.length > MAX_CALLS_SHOWN ? `, and ${made.length - MAX_CALLS_SHOWN} more` : "";
  const instead =
    made.length > 0
      ? `It was called with: ${made.slice(0, MAX_CALLS_SHOWN).map(shown).join(", ")}${more}.`
      : `The tools called were: ${toolsText(path)}.`;
  return `Expected a call of ${expectedCallText(expected)}. ${instead}`;
}

/** Objects may have more keys than expected. */
function fits(expected: unknown, actual: unknown): boolean {
  if (isRegExp(expected)) return typeof actual === "string" && actual.search(expected) >= 0;
  if (isMatcher(expected)) return expected.asymmetricMatch(actual);
  if (Array.isArray(expected))
    return Array.isArray(actual) && actual.length === expected.length && expected.every((v, i) => fits(v, actual[i]));
  if (!isRecord(expected)) return expected === actual;
  return isRecord(actual) && Object.entries(expected).every(([key, value]) => fits(value, actual[key]));
}

/** Not by `instanceof`: Jest runs a test in a realm of its own. */
function isRegExp(value: unknown): value is RegExp {
  return Object.prototype.toString.call(value) === "[object RegExp]";
}

function isMatcher(value: unknown): value is { asymmetricMatch(actual: unknown): boolean } {
  return isRecord(value) && typeof value.asymmetricMatch === "function";
}

function overCost(cost: number | null, limit: number): string | null {
  if (cost === null)
    return "The cost is unknown, so max_cost_usd cannot be met. Give the model a price in the settings.";
  return cost > limit ? `Cost $${Number(cost.toPrecision(4))}, and max_cost_usd is ${limit}.` : null;
}
