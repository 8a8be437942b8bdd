import { spawn } from "node:child_process";
import { once } from "node:events";
import { type Command, Option } from "commander";
import { escapeLine } from "../../analysis/wording/escape.js";
import { count } from "../../analysis/wording/units.js";
import { serveViewer, type ViewOptions, writeReport } from "../../viewer/index.js";
import { addFilterOptions } from "../filter-options.js";
import { interruptSignal } from "../interrupt.js";
import { addTraceOptions, examples, portNumber, positiveInteger, type TraceOptions } from "../options.js";
import { print, printJson, printProgress } from "../output.js";
import { problemPrinter, settingsOf, tracePaths } from "../traces.js";

type Options = TraceOptions & ViewOptions & { out?: string; port?: number; open: boolean };

const OPENERS: Record<string, string> = { darwin: "open", win32: "explorer.exe" };

export function define(command: Command): void {
  addFilterOptions(addTraceOptions(command, "all"))
    .option("--limit <n>", "only the last n", positiveInteger)
    .addOption(new Option("--out <file>", "write one HTML file that needs no server").conflicts("port"))
    .option("--public-key <file>", "the key that every run must be signed by")
    .option("--port <n>", "the port on 127.0.0.1, or 0 for a free one", portNumber, 0)
    .option("--no-open", "print the address without opening a browser");
  examples(command, "view", "view --run 3f2a --out report.html", "view old-logs/ --status error --since 7d");
  command.action(async (traces: string[], options: Options) => {
    const settings = settingsOf(command);
    const asked = { ...options, config: settings, onProblem: problemPrinter() };
    if (options.out !== undefined) {
      const report = await writeReport(tracePaths(traces, settings), options.out, asked);
      const size = `${count(Math.ceil(report.bytes / 1000))} kB`;
      if (options.json) return printJson(report);
      return print(`Wrote ${escapeLine(report.file)}: ${count(report.runs, "run")}, ${size}.`);
    }
    const isFollowing = traces.length === 0 && options.run === undefined;
    const viewer = await serveViewer(isFollowing ? [] : tracePaths(traces, settings), asked);
    const interrupted = once(interruptSignal(), "abort");
    await print(options.json ? JSON.stringify({ url: viewer.url }) : viewer.url);
    printProgress(`The page follows ${escapeLine(traces.join(", ") || settings.tracing.trace_file)}. Ctrl-C stops it.`);
    if (options.open) {
      spawn(OPENERS[process.platform] ?? "xdg-open", [viewer.launchUrl], { stdio: "ignore", detached: true })
        .on("error", () => printProgress("No browser could be started: open that address yourself."))
        .unref();
    }
    await interrupted;
    await viewer.close();
  });
}
