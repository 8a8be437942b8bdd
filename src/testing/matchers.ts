// Matchers for `expect.extend`. They are plain functions, so nothing here loads Jest.

import type {} from "expect";
import { accept } from "../analysis/check/accept.js";
import { baselineOf, departureFrom } from "../analysis/check/baseline.js";
import { baselineText } from "../analysis/check/baseline-text.js";
import { harnessChanges } from "../analysis/check/changes.js";
import { brokenExpectations, expectedCallText, pathOf, runFault, toolsText } from "../analysis/check/expectations.js";
import { changeDiff, changeTitle, departureTitle, lineDiff } from "../analysis/check/wording.js";
import { redactRun } from "../analysis/redact-run.js";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import type { Expectations } from "../settings/benchmarks.js";
import { loadSettings } from "../settings/load-settings.js";
import { writeWhole } from "../settings/write-whole.js";
import { isRecord } from "../trace/json.js";
import type { Run } from "../trace/run.js";
import { machinePlaces, readBaseline } from "./check/baseline-files.js";

export interface BaselineOptions {
  /** Accepts the run, and `add` keeps the paths accepted so far. Default: whether `DECISION_TRACER_UPDATE` is 1. */
  update?: boolean | "add";
  /** As `ignore_arguments` in a benchmark file. */
  ignoreArguments?: string[];
}

export interface RunMatchers<Result> {
  /** The run called exactly these tools, in this order. The calls of one turn may stand in any. */
  toHaveToolSequence(tools: string[]): Result;
  /** Some call of the tool had these arguments, which may be regular expressions or asymmetric matchers. */
  toHaveCalledTool(tool: string, withArguments?: Record<string, unknown>): Result;
  /** The run ended well, on a path that the baseline file accepts. */
  toMatchBaseline(file: string, options?: BaselineOptions): Result;
}

interface Outcome {
  pass: boolean;
  message(): string;
}

export const matchers = {
  toHaveToolSequence(received: unknown, tools: string[]): Outcome {
    if (!Array.isArray(tools))
      throw misuse("toHaveToolSequence takes a list.", 'Write: toHaveToolSequence(["read_file"])');
    return meets(received, { sequence: tools }, `the tool sequence ${tools.join(" → ") || "(none)"}`);
  },

  toHaveCalledTool(received: unknown, tool: string, withArguments?: Record<string, unknown>): Outcome {
    if (typeof tool !== "string")
      throw misuse("toHaveCalledTool takes a name.", 'Write: toHaveCalledTool("read_file")');
    const call = { tool, arguments: withArguments };
    return meets(received, { calls: [call] }, `a call of ${expectedCallText(call)}`);
  },

  toMatchBaseline(this: { isNot?: boolean }, received: unknown, file: string, options: BaselineOptions = {}): Outcome {
    const run = asRun(received);
    const { update = process.env.DECISION_TRACER_UPDATE === "1", ignoreArguments } = options;
    // These two are thrown, so that `.not` cannot turn them into a pass.
    const fault = runFault(run);
    if (fault) throw misuse(fault, "Only a run that ended well is compared with a baseline.");
    const today = baselineOf(run, { places: machinePlaces(process.cwd()), ignoreArguments });
    const old = readBaseline(file);
    const baseline =
      update && !this.isNot ? accept(old, [{ ...today, id: today.id ?? old?.id ?? null }], update === "add") : old;
    if (!baseline)
      throw misuse(`There is no baseline ${file}.`, "Make it by running the test with DECISION_TRACER_UPDATE=1.");
    if (baseline !== old) writeWhole(file, baselineText(baseline));

    const departure = departureFrom(baseline.paths, today.paths[0] ?? []);
    if (!departure)
      return {
        pass: true,
        message: () => `Expected a path that ${file} does not accept, but got: ${toolsText(pathOf(run))}.`,
      };
    const parts = [
      `The run does not match ${file}.`,
      `${departureTitle(departure)}:\n${lineDiff(departure.expected, departure.actual)}`,
      ...harnessChanges(baseline, today).map((change) => `${changeTitle(change)}:\n${changeDiff(change)}`),
      "If the change is meant, run the test with DECISION_TRACER_UPDATE=1.",
    ];
    return { pass: false, message: () => parts.join("\n\n") };
  },
};

function meets(received: unknown, expected: Expectations, what: string): Outcome {
  const run = asRun(received);
  const [broken] = brokenExpectations(run, expected);
  const text = broken ?? `Did not expect ${what}. The tools called were: ${toolsText(pathOf(run))}.`;
  return { pass: broken === undefined, message: () => [text, runFault(run)].join("\n").trim() };
}

function asRun(received: unknown): Run {
  if (isRecord(received) && "trace_id" in received && "source" in received && Array.isArray(received.messages))
    return redactRun(received as unknown as Run, received.source === "trace" ? {} : { settings: loadSettings() });
  throw misuse(
    "The value given to expect is not a run.",
    "Give it what `await runTask(…)` or `await loadRun(…)` returns.",
  );
}

function misuse(problem: string, fix: string): DecisionTracerError {
  return new DecisionTracerError({ code: "bad_assertion", problem, fix });
}

// The types for `@jest/globals`, and for the globals of `@types/jest`. Neither needs to be installed.
declare module "expect" {
  interface Matchers<R extends void | Promise<void>, T = unknown> extends RunMatchers<R> {}
}

declare global {
  namespace jest {
    interface Matchers<R> extends RunMatchers<R> {}
  }
}
