import type { Command } from "commander";
import { DEFAULT_SAMPLES, type WhatifOptions, whatif } from "../../experiment/whatif.js";
import { formatWhatif } from "../../report/format-whatif.js";
import { addEditOptions, type EditOptions, editsOf } from "../edit-options.js";
import { addSubjectOptions, failOn, watched } from "../experiment-options.js";
import { withExperimentSettings } from "../experiment-settings.js";
import { addConcurrencyOption, addTraceOptions, examples, type TraceOptions } from "../options.js";
import { printResult } from "../print-report.js";
import { oneRun, settingsOf } from "../traces.js";
import { positiveInteger } from "../values.js";

export function define(command: Command): void {
  addEditOptions(addSubjectOptions(addTraceOptions(command, "newest")))
    .option("--model <key>", "another model to ask")
    .option("--samples <n>", `samples before and after (default: ${DEFAULT_SAMPLES} each)`, positiveInteger);
  examples(
    addConcurrencyOption(command),
    'whatif --drop "must commit in one transaction"',
    "whatif --step 3 --system @prompt.txt",
    "whatif --model deepseek",
  );
  command.action(async (traces: string[], options: TraceOptions & EditOptions & Omit<WhatifOptions, "replace">) => {
    const settings = settingsOf(command);
    const run = await oneRun(traces, options, settings);
    const asked = { ...options, replace: undefined, ...editsOf(options) };
    const result = await withExperimentSettings(settings, run, (config) =>
      watched((hooks) => whatif(run, { ...asked, ...hooks, config })),
    );
    await printResult(result, formatWhatif, options);
    failOn(result.error, options);
  });
}
