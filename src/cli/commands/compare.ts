import type { Command } from "commander";
import { compareRuns } from "../../analysis/compare/compare-runs.js";
import { divergentPair } from "../../analysis/compare/divergent-pair.js";
import type { Comparison } from "../../analysis/compare/types.js";
import { matchesFilter, type RunFilter } from "../../analysis/run-filter.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { SwapResult } from "../../experiment/swap.js";
import { compareBlocks } from "../../report/compare-blocks.js";
import { swapBlocks } from "../../report/swap-blocks.js";
import type { Settings } from "../../settings/settings.js";
import type { Run } from "../../trace/run.js";
import { failOn, watched } from "../experiment-options.js";
import { addFilterOptions } from "../filter-options.js";
import { addConcurrencyOption, addTraceOptions, configArguments, examples, type TraceOptions } from "../options.js";
import { addMarkdownOption, type FormatOptions, printReport } from "../print-report.js";
import { eachRun, oneRun, settingsOf } from "../traces.js";
import { positiveInteger } from "../values.js";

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
    "compare old-logs/ --task-id default-model --markdown",
  );
  command.action(async (traces: string[], options: Options) => {
    if (options.samples !== undefined && !options.swap) {
      const problem = "--samples counts the calls of --swap, and without it no model is asked.";
      throw new DecisionTracerError({ code: "bad_option", problem, fix: "Add --swap, or leave out --samples." });
    }
    const settings = settingsOf(command);
    const { match, run: named = [] } = options;
    const runs = chosenRuns(traces, options, settings);
    const comparison = await compareRuns(runs, { settings, match, asOneTask: named.length > 1 });
    if (comparison.tasks.length === 0) {
      throw new DecisionTracerError({
        code: "no_runs",
        problem: "No run matches.",
        fix: "See what there is with: decision-tracer list",
      });
    }
    const swap = options.swap ? await swapAt(comparison, traces, options, settings) : undefined;
    await printReport(
      { ...comparison, swap },
      () => [...compareBlocks(comparison), ...(swap ? swapBlocks(swap, [...traces, ...configArguments(command)]) : [])],
      options,
    );
    failOn(swap?.error, options);
  });
}

/** Named runs come in the order given, since the first is the one that the others are set against. */
async function* chosenRuns(traces: string[], options: Options, settings: Settings): AsyncGenerator<Run> {
  const named = new Map<string, Run>();
  for (const id of options.run ?? []) {
    const run = await oneRun(traces, { run: [id] }, settings);
    named.set(run.trace_id, run);
  }
  for await (const run of options.run ? named.values() : eachRun(traces, {}, settings)) {
    if (matchesFilter(run, options)) yield run;
  }
}

async function swapAt(
  { tasks }: Comparison,
  traces: string[],
  options: Options,
  settings: Settings,
): Promise<SwapResult> {
  const [pair, ...more] = tasks.map(divergentPair).filter((ids) => ids !== null);
  if (!pair || more.length > 0) {
    const problem = pair
      ? `The runs of ${more.length + 1} tasks diverge, and --swap tests one.`
      : "No two runs of one task differ, so there is nothing to swap.";
    throw new DecisionTracerError({
      code: "bad_option",
      problem,
      fix: "Choose a task with --task-id or --text, or two runs with --run ID,ID.",
    });
  }
  const [first, second] = [
    await oneRun(traces, { run: [pair[0]] }, settings),
    await oneRun(traces, { run: [pair[1]] }, settings),
  ];
  const [{ swapModels }, { withExperimentSettings }] = await Promise.all([
    import("../../experiment/swap.js"),
    import("../experiment-settings.js"),
  ]);
  const { samples, match, concurrency } = options;
  return withExperimentSettings(settings, first, (config) =>
    watched((hooks) => swapModels(first, second, { samples, match, concurrency, config, ...hooks })),
  );
}
