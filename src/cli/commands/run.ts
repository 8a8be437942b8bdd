import type { Command } from "commander";
import { compareRuns } from "../../analysis/compare/compare-runs.js";
import { explainRun } from "../../analysis/explain-run.js";
import { commandLine } from "../../analysis/wording/shell.js";
import { count, shortId } from "../../analysis/wording/units.js";
import type { MatrixOptions } from "../../langchain/agent/run-matrix.js";
import type { RunTaskOptions } from "../../langchain/agent/run-task.js";
import { auditLine } from "../../report/audit-line.js";
import { compareBlocks } from "../../report/compare-blocks.js";
import { modelText, totalsText } from "../../report/story/format-chain.js";
import { formatProgress } from "../../report/story/format-progress.js";
import { Lines } from "../../report/story/lines.js";
import type { Settings } from "../../settings/settings.js";
import { hostAgent } from "../host-agent.js";
import { interruptSignal, STOPPED } from "../interrupt.js";
import {
  type AgentOptions,
  addAgentOptions,
  addConcurrencyOption,
  addJsonOption,
  configArguments,
  examples,
} from "../options.js";
import { print, printJson, printProblem, printProgress, stderrTerminal, stdoutTerminal } from "../output.js";
import { addMarkdownOption, type FormatOptions, printNote, printReport } from "../print-report.js";
import { settingsOf } from "../traces.js";
import { commaList, moreOf, positiveInteger } from "../values.js";

interface Options extends AgentOptions, FormatOptions {
  model?: string[];
  repeat?: number;
  concurrency?: number;
}

type Setup = FormatOptions & { config: Settings };

export function define(command: Command): void {
  command
    .argument("<task...>", "what the agent is to do")
    .option("--model <keys>", "a model from the settings, or several to compare", moreOf(commaList))
    .option("--repeat <n>", "runs for each model", positiveInteger);
  addMarkdownOption(addJsonOption(addConcurrencyOption(addAgentOptions(command))));
  examples(
    command,
    'run "Which model is the default?"',
    'run "Refund order 7" --agent agent.mjs --model claude,gpt --repeat 3',
  );
  hostAgent(command).action(async (words: string[], { model: models, ...options }: Options) => {
    const setup = { ...options, config: settingsOf(command), signal: interruptSignal() };
    const isMatrix = (models?.length ?? 1) * (options.repeat ?? 1) > 1 || options.markdown;
    const task = words.join(" ");
    await (isMatrix
      ? runMany(task, { ...setup, models }, configArguments(command))
      : runOne(task, { ...setup, model: models?.[0] }, configArguments(command)));
  });
}

async function runOne(task: string, options: RunTaskOptions & Setup, config: string[]): Promise<void> {
  const { runTask } = await import("../../langchain/agent/run-task.js");
  const run = await runTask(task, {
    ...options,
    onStep: (step) => printProgress(formatProgress(step, stderrTerminal())),
  });
  const chain = await explainRun(run, { settings: options.config });
  if (options.json) await printJson(chain);
  else if (chain.final_output) {
    const answer = new Lines(stdoutTerminal());
    answer.text("", chain.final_output);
    await print(answer.toString());
  }
  if (options.signal?.aborted && chain.status === "aborted") printProgress(STOPPED);
  else if (chain.error) printProblem("Error", chain.error.message, chain.error.fix);

  const closing = new Lines(stderrTerminal());
  closing.text("", `${totalsText(chain)}${chain.scripted ? " · a scripted model" : ""}`);
  const explain = commandLine("explain", "--run", shortId(chain.trace_id), ...config);
  if (options.config.tracing.enabled) closing.command("See why:", explain);
  closing.text("", auditLine([run], options.config, config));
  printProgress(closing.toString());
  if (chain.status !== "ok") process.exitCode = 1;
}

async function runMany(task: string, options: MatrixOptions & Setup, config: string[]): Promise<void> {
  const { runMatrix } = await import("../../langchain/agent/run-matrix.js");
  const { runs, failures } = await runMatrix(task, {
    ...options,
    onRun: (run, done, total) =>
      printNote(
        `${done}/${total} ${shortId(run.trace_id)} ${modelText(run)}: ${run.status}, ${count(run.steps.length, "step")}`,
      ),
  });
  const comparison = await compareRuns(runs, { settings: options.config, asOneTask: true });
  await printReport({ ...comparison, failures }, () => compareBlocks(comparison), options);
  const isStopped = options.signal?.aborted === true;
  if (isStopped) printProgress(STOPPED);
  const failed = runs.filter(({ status, error }) => error && !(isStopped && status === "aborted"));
  // One error a model: its repeats mostly fail alike.
  for (const [model, error] of new Map(failed.map(({ model, error }) => [model, error]))) {
    printProblem("Error", `${model}: ${error?.message}`, error?.fix);
  }
  for (const { model, error } of failures) printProblem("Error", `${model} was not run. ${error}`);
  printNote(auditLine(runs, options.config, config));
  if (isStopped || failures.length > 0 || runs.some(({ status }) => status !== "ok")) process.exitCode = 1;
}
