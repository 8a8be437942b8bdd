import { spawn } from "node:child_process";
import { once } from "node:events";
import { type Command, Option } from "commander";
import { escapeLine } from "../../analysis/wording/escape.js";
import { count } from "../../analysis/wording/units.js";
import { serveViewer, type ViewOptions, writeReport } from "../../viewer/index.js";
import { addFilterOptions } from "../filter-options.js";
import { interruptSignal } from "../interrupt.js";
import {
  addLimitOption,
  addPortOption,
  addPublicKeyOption,
  addTraceOptions,
  examples,
  type TraceOptions,
} from "../options.js";
import { print, printJson, printProgress } from "../output.js";
import { problemPrinter, settingsOf, tracePaths } from "../traces.js";

type Options = TraceOptions & ViewOptions & { out?: string; port?: number; open: boolean };

const OPENERS: Record<string, string> = { darwin: "open", win32: "explorer.exe" };

export function define(command: Command): void {
  addLimitOption(addFilterOptions(addTraceOptions(command, "all")));
  addPortOption(addPublicKeyOption(command), 0)
    .addOption(new Option("--out <file>", "write one HTML file that needs no server").conflicts("port"))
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
