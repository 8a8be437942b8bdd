import type { Command } from "commander";
import { DEFAULT_BUDGET, type WhyOptions, why } from "../../experiment/why.js";
import { formatWhy } from "../../report/format-why.js";
import { addConcurrencyOption, addSubjectOptions, watched } from "../experiment-options.js";
import { withExperimentSettings } from "../experiment-settings.js";
import { addTraceOptions, examples, positiveInteger, type TraceOptions } from "../options.js";
import { print, printJson, stdoutTerminal } from "../output.js";
import { oneRun, settingsOf } from "../traces.js";

export function define(command: Command): void {
  addSubjectOptions(addTraceOptions(command, "newest"))
    .option("--model <key>", "the model to ask (default: the recorded one)")
    .option("--budget <n>", `the most samples to take (default: ${DEFAULT_BUDGET})`, positiveInteger);
  examples(addConcurrencyOption(command), "why --match PostgreSQL", "why --run 3f2a --step 3");
  command.action(async (traces: string[], options: TraceOptions & WhyOptions) => {
    const run = await oneRun(traces, options, settingsOf(command));
    const finding = await withExperimentSettings(command, run, (config) =>
      watched((hooks) => why(run, { ...options, ...hooks, config })),
    );
    await (options.json ? printJson(finding) : print(formatWhy(finding, stdoutTerminal())));
    if (finding.error) process.exitCode = 1;
  });
}
