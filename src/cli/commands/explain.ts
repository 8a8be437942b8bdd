import type { Command } from "commander";
import { explainRun, explainStep } from "../../analysis/explain-run.js";
import { formatChain } from "../../report/story/format-chain.js";
import { addTraceOptions, examples, type TraceOptions } from "../options.js";
import { print, printJson, stdoutTerminal } from "../output.js";
import { oneRun, settingsOf } from "../traces.js";
import { positiveInteger } from "../values.js";

export function define(command: Command): void {
  addTraceOptions(command, "newest").option(
    "--step <n>",
    "show this step whole, with all that the model saw",
    positiveInteger,
  );
  examples(command, "explain", "explain --run 3f2a --step 3", "explain old-logs/ --json");
  command.action(async (traces: string[], options: TraceOptions & { step?: number }) => {
    const settings = settingsOf(command);
    const run = await oneRun(traces, options, settings);
    if (options.step === undefined) {
      const chain = await explainRun(run, { settings });
      return options.json ? printJson(chain) : print(formatChain(chain, stdoutTerminal()));
    }
    const step = await explainStep(run, options.step, { settings });
    const { formatStep } = await import("../../report/story/format-step.js");
    return options.json ? printJson(step) : print(formatStep(step, stdoutTerminal()));
  });
}
