import { relative } from "node:path";
import type { Command } from "commander";
import { explainRun } from "../../analysis/explain-run.js";
import { commandLine } from "../../report/shell.js";
import { formatChain } from "../../report/story/format-chain.js";
import { Lines } from "../../report/story/lines.js";
import { addJsonOption, examples } from "../options.js";
import { print, printJson, stdoutTerminal } from "../output.js";

export function define(command: Command): void {
  examples(addJsonOption(command), "demo");
  command.action(async ({ json }: { json?: boolean }) => {
    const { runDemo } = await import("../../testing/run-demo.js");
    const { run, traceFile } = await runDemo();
    const chain = await explainRun(run);
    if (chain.status !== "ok") process.exitCode = 1;
    if (json) return printJson(chain);

    const terminal = stdoutTerminal();
    const opening = new Lines(terminal);
    opening.text(
      "",
      "The model in this demo is scripted: a few rules on a local server, which need no key. The agent, its tools and the tracer are the real ones.",
      opening.palette.yellow,
    );
    const closing = new Lines(terminal);
    closing.command(
      "See exactly what the model saw at a step:",
      commandLine("explain", relative(process.cwd(), traceFile), "--step", chain.total_steps),
    );
    closing.command(
      "For a real model, run decision-tracer init, set TAOTOKEN_API_KEY, and then:",
      commandLine("run", "Which model is the default?"),
    );
    return print([opening, formatChain(chain, terminal), closing].join("\n\n"));
  });
}
