import type { Command } from "commander";
import { explainRun } from "../../analysis/explain-run.js";
import { commandLine } from "../../report/shell.js";
import { totalsText } from "../../report/story/format-chain.js";
import { formatProgress } from "../../report/story/format-progress.js";
import { Lines } from "../../report/story/lines.js";
import { shortId } from "../../report/units.js";
import { interruptSignal } from "../interrupt.js";
import { addJsonOption, configOf, examples } from "../options.js";
import { print, printJson, printProblem, printProgress, stderrTerminal, stdoutTerminal } from "../output.js";
import { settingsOf } from "../traces.js";

interface Options {
  model?: string;
  agent?: string;
  root?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<task...>", "what the agent is to do")
    .option("--model <key>", "a model from the settings (default: the default one)")
    .option("--agent <module>", "a module that exports your agent (default: the file-reading one)")
    .option("--root <folder>", "what the file-reading agent may read (default: the project)");
  examples(
    addJsonOption(command),
    'run "Which model is the default?"',
    'run "Refund order 7" --agent agent.mjs --model gpt',
  );
  command.action(async (words: string[], { json, ...options }: Options) => {
    const settings = settingsOf(command);
    const { runTask } = await import("../../langchain/agent/run-task.js");
    const run = await runTask(words.join(" "), {
      ...options,
      config: settings,
      signal: interruptSignal(),
      onStep: (step) => printProgress(formatProgress(step, stderrTerminal())),
    });
    const chain = await explainRun(run, { settings });
    if (json) await printJson(chain);
    else if (chain.final_output) {
      const answer = new Lines(stdoutTerminal());
      answer.text("", chain.final_output);
      await print(answer.toString());
    }
    if (chain.error) printProblem("Error", chain.error.message, chain.error.fix);

    const closing = new Lines(stderrTerminal());
    closing.text("", `${totalsText(chain)}${chain.scripted ? " · a scripted model" : ""}`);
    const config = configOf(command);
    const explain = commandLine("explain", "--run", shortId(chain.trace_id), ...(config ? ["--config", config] : []));
    if (settings.tracing.enabled) closing.command("See why:", explain);
    printProgress(closing.toString());
    if (chain.status !== "ok") process.exitCode = 1;
  });
}
