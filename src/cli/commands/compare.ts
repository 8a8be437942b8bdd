import type { Command } from "commander";
import { compareRuns } from "../../analysis/compare/compare-runs.js";
import { divergentPair } from "../../analysis/compare/divergent-pair.js";
import type { Comparison } from "../../analysis/compare/types.js";
import { matchesFilter, type RunFilter } from "../../analysis/run-filter.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { SwapResult } from "../../experiment/swap.js";
import { compareBlocks } from "../../report/compare-blocks.js";
import { swapBlocks } from "../../report/swap-blocks.js";
import type { Run } from "../../trace/run.js";
import { addConcurrencyOption, watched } from "../experiment-options.js";
import { addFilterOptions } from "../filter-options.js";
import {
  addTraceOptions,
  commaList,
  configArguments,
  examples,
  positiveInteger,
  type TraceOptions,
} from "../options.js";
import { addMarkdownOption, type FormatOptions, printReport } from "../print-report.js";
import { eachRun, oneRun, settingsOf } from "../traces.js";

interface Options extends TraceOptions, FormatOptions, RunFilter {
  match?: string;
  swap?: boolean;
  samples?: number;
  concurrency?: number;
}

export function define(command: Command): void {
  addFilterOptions(addMarkdownOption(addTraceOptions(command, "all")))
    .option("--match <pattern>", "text or a regular expression that a passing answer holds")
    .option("--swap", "model or harness? ask each model in the other's place; this spends tokens")
    .option("--samples <n>", "with --swap: samples for each model in each context (default: 10)", positiveInteger);
  examples(
    addConcurrencyOption(command),
    "compare",
    "compare --run 3f2a,9c41 --swap",
    "compare old-logs/ --task-id 7 --markdown",
  );
  command.action(async (traces: string[], options: Options) => {
    if (options.samples !== undefined && !options.swap) {
      const problem = "--samples counts the calls of --swap, and without it no model is asked.";
      throw new DecisionTracerError({ code: "bad_option", problem, fix: "Add --swap, or leave out --samples." });
    }
    const settings = settingsOf(command);
    const named = options.run === undefined ? [undefined] : commaList(options.run);
    async function* runs(): AsyncGenerator<Run> {
      const seen = new Set<string>();
      for (const id of named) {
        for await (const run of eachRun(traces, { run: id }, settings)) {
          if (!matchesFilter(run, options) || seen.has(run.trace_id)) continue;
          if (id !== undefined) seen.add(run.trace_id);
          yield run;
        }
      }
    }
    const comparison = await compareRuns(runs(), { settings, match: options.match, asOneTask: named.length > 1 });
    if (comparison.tasks.length === 0) {
      throw new DecisionTracerError({
        code: "no_runs",
        problem: "No run matches.",
        fix: "See what there is with: decision-tracer list",
      });
    }
    const swap = options.swap ? await swapAt(comparison, traces, options, command) : undefined;
    await printReport(
      { ...comparison, swap },
      () => [...compareBlocks(comparison), ...(swap ? swapBlocks(swap, [...traces, ...configArguments(command)]) : [])],
      options,
    );
    if (swap?.error) process.exitCode = 1;
  });
}

async function swapAt(
  { tasks }: Comparison,
  traces: string[],
  options: Options,
  command: Command,
): Promise<SwapResult> {
  const [pair, ...more] = tasks.map(divergentPair).filter((ids) => ids !== null);
  if (!pair || more.length > 0) {
    const problem = pair
      ? `The runs of ${more.length + 1} tasks diverge, and --swap tests one.`
      : "No two runs of one task differ, so there is nothing to swap.";
    throw new DecisionTracerError({
      code: "bad_option",
      problem,
      fix: "Choose a task with --task-id, or two runs with --run ID,ID.",
    });
  }
  const settings = settingsOf(command);
  const [first, second] = [
    await oneRun(traces, { run: pair[0] }, settings),
    await oneRun(traces, { run: pair[1] }, settings),
  ];
  const [{ swapModels }, { withExperimentSettings }] = await Promise.all([
    import("../../experiment/swap.js"),
    import("../experiment-settings.js"),
  ]);
  const { samples, match, concurrency } = options;
  return withExperimentSettings(command, first, (config) =>
    watched((hooks) => swapModels(first, second, { samples, match, concurrency, config, ...hooks })),
  );
}
