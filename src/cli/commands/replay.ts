import type { Command } from "commander";
import { explainRun } from "../../analysis/explain-run.js";
import { formatReplay } from "../../report/format-replay.js";
import { formatChain } from "../../report/story/format-chain.js";
import { addEditOptions, type EditOptions, editsOf } from "../edit-options.js";
import { withExperimentSettings } from "../experiment-settings.js";
import { hostAgent } from "../host-agent.js";
import { interruptSignal, STOPPED } from "../interrupt.js";
import { type AgentOptions, addAgentOptions, addTraceOptions, examples, type TraceOptions } from "../options.js";
import { print, printJson, printProblem, printProgress, stdoutTerminal } from "../output.js";
import { oneRun, settingsOf } from "../traces.js";
import { positiveInteger } from "../values.js";

interface Options extends TraceOptions, AgentOptions, EditOptions {
  from?: number;
  model?: string;
  liveTools?: boolean;
}

const BUNDLED_AGENT = "This was the bundled file-reading agent. If another made the run, name it with --agent.";

export function define(command: Command): void {
  addAgentOptions(addTraceOptions(command, "newest"))
    .option("--from <n>", "go on live from this step, and record a new run", positiveInteger)
    .option("--model <key>", "a model from the settings (default: the recorded one)")
    .option("--live-tools", "execute tools instead of giving their recorded results");
  examples(addEditOptions(command), "replay --agent agent.mjs", 'replay --run 3f2a --from 3 --result 2="No such file"');
  hostAgent(command).action(async (traces: string[], options: Options) => {
    const { agent, root, from, model, liveTools } = options;
    const edits = editsOf(options);
    const settings = settingsOf(command);
    const run = await oneRun(traces, options, settings);
    const { replay } = await import("../../testing/replay.js");
    const signal = interruptSignal();
    const result = await withExperimentSettings(settings, run, (config) =>
      replay(run, { config, agent, root, from, model, liveTools, edits, signal }),
    );
    if (agent === undefined && result.difference && result.replayed.decisions === 0) result.notes.push(BUNDLED_AGENT);
    const chain = result.run && (await explainRun(result.run, { settings }));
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
}
