import type { Command } from "commander";
import { DEFAULT_BUDGET, type WhyOptions, why } from "../../experiment/why.js";
import { formatWhy } from "../../report/format-why.js";
import { addSubjectOptions, failOn, watched } from "../experiment-options.js";
import { withExperimentSettings } from "../experiment-settings.js";
import { addConcurrencyOption, addTraceOptions, examples, type TraceOptions } from "../options.js";
import { printResult } from "../print-report.js";
import { oneRun, settingsOf } from "../traces.js";
import { positiveInteger } from "../values.js";

export function define(command: Command): void {
  addSubjectOptions(addTraceOptions(command, "newest"))
    .option("--model <key>", "the model to ask (default: the recorded one)")
    .option("--budget <n>", `the most samples to take (default: ${DEFAULT_BUDGET})`, positiveInteger);
  examples(addConcurrencyOption(command), "why --match PostgreSQL", "why --run 3f2a --step 3");
  command.action(async (traces: string[], options: TraceOptions & WhyOptions) => {
    const settings = settingsOf(command);
    const run = await oneRun(traces, options, settings);
    const finding = await withExperimentSettings(settings, run, (config) =>
      watched((hooks) => why(run, { ...options, ...hooks, config })),
    );
    await printResult(finding, formatWhy, options);
    failOn(finding.error, options);
  });
}
