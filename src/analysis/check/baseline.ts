import { systemPromptOf, toolName } from "../../trace/chat.js";
import { isRecord, type Json, type JsonObject } from "../../trace/json.js";
import { requestOf } from "../../trace/request.js";
import type { Run } from "../../trace/run.js";
import { excerpt } from "../chain/excerpt.js";
import { firstDivergence } from "../compare/divergence.js";
import { sortedCalls, type Turn } from "../compare/turns.js";
import { pathOf } from "./expectations.js";
import { type Steady, type SteadyOptions, steadyFor } from "./steady.js";
import type { Baseline, BaselineHarness, Departure, Path } from "./types.js";

/** How a request travels or is billed, which changes no decision. */
const NOT_SETTINGS = new Set(["model", "stream", "stream_options", "user", "metadata", "prompt_cache_key"]);

/** The baseline that accepts this run alone, which has been redacted. */
export function baselineOf(run: Run, options: SteadyOptions = {}): Baseline {
  const steady = steadyFor(run, options);
  const path = pathOf(run).map((calls) =>
    sortedCalls(calls.map(({ tool, arguments: values }) => ({ tool, arguments: steady.arguments(tool, values) }))),
  );
  const task = steady.text(run.task ?? "").split("\n");
  return { id: run.task_id, task, paths: [path], harness: harnessOf(run, steady) };
}

/** Each path once, in an order that does not depend on which came first. */
export function distinctPaths(paths: Path[]): Path[] {
  return [...new Set(paths.map(pathKey))].sort().map((key) => JSON.parse(key));
}

export function pathKey(path: Path): string {
  return JSON.stringify(path.map(sortedCalls));
}

/** Null where the path is an accepted one. */
export function departureFrom(accepted: Path[], path: Path, options?: { withArguments: boolean }): Departure | null {
  const turns = (of: Path): Turn[] => [...of, []].map((calls) => ({ step: null, calls: sortedCalls(calls) }));
  let nearest: Departure | null = null;
  for (const other of accepted) {
    const found = firstDivergence([turns(other), turns(path)], options);
    if (!found) return null;
    if (nearest && found.turn <= nearest.turn) continue;
    nearest = { turn: found.turn, kind: found.kind, expected: pathLines(other), actual: pathLines(path) };
  }
  return nearest;
}

export function pathLines(path: Path): string[] {
  const lines = path.map((calls) =>
    calls.map(({ tool, arguments: given }) => `${tool} ${excerpt(JSON.stringify(given), 400)}`).join(" + "),
  );
  return [...lines, "(answers)"];
}

function harnessOf(run: Run, steady: Steady): BaselineHarness {
  const decisions = run.steps.filter((step) => step.type === "llm_decision");
  const first = decisions.find(({ inside_step }) => inside_step === null);
  const request = first && requestOf(run, first)?.request;
  const clean = (value: unknown): Json => {
    if (typeof value === "string") return steady.text(value);
    if (Array.isArray(value)) return value.map(clean);
    if (!isRecord(value)) return (value ?? null) as Json;
    const keys = Object.keys(value).filter((key) => key !== "$schema");
    return Object.fromEntries(keys.sort().map((key) => [key, clean(value[key])]));
  };
  // What was sent comes first: middleware may have changed the prompt that the agent states.
  const prompt = (request && systemPromptOf(request)) || run.harness.system_prompt;
  const params = Object.entries(first?.request?.params ?? {}).filter(
    ([key, v]) => v !== null && !NOT_SETTINGS.has(key),
  );
  return {
    model: run.model && steady.text(run.model),
    settings: clean({ ...Object.fromEntries(params), ...run.harness.limits }) as JsonObject,
    system_prompt: prompt === null ? null : steady.text(prompt).split("\n"),
    tools: (request?.tools ?? run.harness.tools ?? []).map((tool) => ({
      name: toolName(tool),
      description: steady.text(tool.function?.description ?? "").split("\n"),
      parameters: clean(tool.function ? tool.function.parameters : tool),
    })),
  };
}
