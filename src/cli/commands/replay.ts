import type { Command } from "commander";
import { explainRun } from "../../analysis/explain-run.js";
import { formatReplay } from "../../report/format-replay.js";
import { formatChain } from "../../report/story/format-chain.js";
import { addEditOptions, type EditOptions, editsOf } from "../edit-options.js";
import { withExperimentSettings } from "../experiment-settings.js";
import { interruptSignal, STOPPED } from "../interrupt.js";
import { addTraceOptions, examples, positiveInteger, type TraceOptions } from "../options.js";
import { print, printJson, printProblem, printProgress, stdoutTerminal } from "../output.js";
import { oneRun, settingsOf } from "../traces.js";

interface Options extends TraceOptions, EditOptions {
  agent?: string;
  root?: string;
  from?: number;
  model?: string;
  liveTools?: boolean;
}

export function define(command: Command): void {
  addTraceOptions(command, "newest")
    .option("--agent <module>", "a module that exports your agent (default: the file-reading one)")
    .option("--from <n>", "go on live from this step, and record a new run", positiveInteger)
    .option("--model <key>", "a model from the settings (default: the recorded one)")
    .option("--live-tools", "execute tools instead of giving their recorded results")
    .option("--root <folder>", "what the file-reading agent may read (default: the project)");
  examples(addEditOptions(command), "replay --agent agent.mjs", 'replay --run 3f2a --from 3 --result 2="No such file"');
  command.action(async (traces: string[], options: Options) => {
    const { agent, root, from, model, liveTools } = options;
    const edits = editsOf(options);
    const run = await oneRun(traces, options, settingsOf(command));
    const { replay } = await import("../../testing/replay.js");
    const signal = interruptSignal();
    await withExperimentSettings(command, run, async (config) => {
      const result = await replay(run, {
        config,
        agent,
        root,
        from,
        model,
        liveTools,
        edits,
        signal,
      });
      if (agent === undefined && result.difference && result.replayed.decisions === 0)
        result.notes.push("This was the bundled file-reading agent. If another made the run, name it with --agent.");
      const chain = result.run && (await explainRun(result.run, { settings: config }));
      if (options.json) await printJson({ ...result, run: chain });
      else {
        if (chain) await print(`${formatChain(chain, stdoutTerminal())}\n`);
        await print(formatReplay(result, stdoutTerminal()));
      }
      if (signal.aborted) printProgress(STOPPED);
      else if (result.error) printProblem("Error", result.error.message, result.error.fix);
      const passed = from === undefined ? result.matches : !result.error && (chain?.status ?? "ok") === "ok";
      if (!passed) process.exitCode = 1;
    });
  });
}
