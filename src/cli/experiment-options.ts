import type { Command } from "commander";
import { count, dollars } from "../analysis/wording/units.js";
import type { Estimate, ExperimentOptions } from "../experiment/sampling/sampler.js";
import type { RecordedError } from "../trace/events.js";
import { interruptSignal } from "./interrupt.js";
import { printProblem } from "./output.js";
import { type FormatOptions, printNote } from "./print-report.js";
import { progressLine } from "./progress.js";
import { positiveInteger } from "./values.js";

/** The options that say which decision an experiment is about. */
export function addSubjectOptions(command: Command): Command {
  return command
    .option("--step <n>", "the decision (default: the last)", positiveInteger)
    .option("--match <pattern>", "text or a regular expression that marks the decision in an answer or call");
}

/** Runs an experiment with its estimate and progress on standard error, and Ctrl-C as its signal. */
export async function watched<Result>(experiment: (options: ExperimentOptions) => Promise<Result>): Promise<Result> {
  const progress = progressLine();
  let most = 0;
  const onEstimate = ({ models, samples, input_tokens, cost_usd }: Estimate): void => {
    most = samples;
    const cost = cost_usd === null ? "price unknown" : `about ${dollars(cost_usd)}`;
    printNote(
      `At most ${count(samples, "sample")} of ${models.join(" and ")}: about ${count(input_tokens)} input tokens, ${cost}. No tool is run. Ctrl-C stops.`,
    );
  };
  const onProgress = (samples: number): void => progress.show(`${samples} of at most ${most} samples`);
  return experiment({ signal: interruptSignal(), onEstimate, onProgress }).finally(progress.clear);
}

/** Exits with 1 where an experiment was cut short. Its report says why, but `--json` goes to a program, not the user. */
export function failOn(error: RecordedError | null | undefined, { json }: FormatOptions): void {
  if (!error) return;
  process.exitCode = 1;
  if (json) printProblem("Error", error.message, error.fix);
}
