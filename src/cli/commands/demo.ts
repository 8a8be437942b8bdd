import { dirname, join, relative } from "node:path";
import type { Command } from "commander";
import { explainRun } from "../../analysis/explain-run.js";
import { commandLine } from "../../analysis/wording/shell.js";
import { compareBlocks } from "../../report/compare-blocks.js";
import { toTerminal } from "../../report/document/to-terminal.js";
import { formatWhatif } from "../../report/format-whatif.js";
import { formatWhy } from "../../report/format-why.js";
import { formatChain } from "../../report/story/format-chain.js";
import { Lines } from "../../report/story/lines.js";
import { settingsFrom } from "../../settings/load-settings.js";
import { writeReport } from "../../viewer/index.js";
import { npxAdvice } from "../next-step.js";
import { addJsonOption, examples } from "../options.js";
import { print, printJson, stdoutTerminal } from "../output.js";

const OPENING =
  "Each model in this demo is scripted: a few rules on a local server, which need no key. The agent, its tools, the tracer and the experiments are the real ones.";

export function define(command: Command): void {
  examples(addJsonOption(command), "demo");
  command.action(async ({ json }: { json?: boolean }) => {
    const { runDemo } = await import("../../testing/run-demo.js");
    const { run, traceFile, finding, flipped, comparison } = await runDemo();
    const chain = await explainRun(run);
    if (chain.status !== "ok") process.exitCode = 1;
    // The user's own settings, such as a signing key, have no bearing on the demo.
    const config = settingsFrom({}, { file: null, root: process.cwd() });
    const { file } = await writeReport(traceFile, join(dirname(traceFile), "demo_report.html"), { config });
    if (json) return printJson({ run: chain, why: finding, whatif: flipped, compare: comparison, report: file });

    const terminal = stdoutTerminal();
    const trace = relative(process.cwd(), traceFile);
    const lead = (text: string, ...args: string[]): Lines => {
      const lines = new Lines(terminal);
      lines.command(text, commandLine(...args));
      return lines;
    };
    const opening = new Lines(terminal);
    opening.text("", [OPENING, ...npxAdvice()].join(" "), opening.palette.yellow);
    const drops = finding.causes.flatMap(({ pieces }) => pieces.flatMap(({ text }) => ["--drop", text]));
    const parts = [
      opening,
      lead("What did the agent do?", "explain", trace),
      formatChain(chain, terminal),
      lead(
        "Why PostgreSQL? The answer does not really say, so find out by experiment:",
        "why",
        trace,
        "--match",
        "PostgreSQL",
      ),
      formatWhy(finding, terminal),
      ...(flipped
        ? [
            lead("And without that sentence?", "whatif", trace, "--match", "PostgreSQL", ...drops),
            formatWhatif(flipped, terminal),
          ]
        : []),
      lead("Would another model decide the same?", "compare", trace),
      toTerminal(compareBlocks(comparison), terminal),
      lead(`All of this is on one page: open ${relative(process.cwd(), file)} in a browser, or run:`, "view", trace),
      lead(
        "For a real model, run decision-tracer init, set TAOTOKEN_API_KEY, and then:",
        "run",
        "Which model is the default?",
      ),
    ];
    return print(parts.join("\n\n"));
  });
}
