import type { Command } from "commander";
import { escapeLine } from "../../analysis/wording/escape.js";
import { startProxy } from "../../proxy/index.js";
import { addJsonOption, addPortOption, examples } from "../options.js";
import { print, printProblem, printProgress } from "../output.js";
import { settingsOf } from "../traces.js";
import { positiveInteger } from "../values.js";

interface Options {
  port: number;
  upstream?: string;
  idleSeconds?: number;
  json?: boolean;
}

const DEFAULT_PORT = 8787;

export function define(command: Command): void {
  addPortOption(command, DEFAULT_PORT)
    .option("--upstream <url>", "send there, with the client's own key (default: the configured gateway)")
    .option("--idle-seconds <n>", "how long a run waits for tool results (default: 1800)", positiveInteger);
  examples(addJsonOption(command), "proxy", "proxy --port 9000 --upstream http://127.0.0.1:11434/v1");
  command.action(async ({ json, ...options }: Options) => {
    const { close, url, upstream, traceFile } = await startProxy({ ...options, config: settingsOf(command) });
    const stopped = new Promise((resolve) => {
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
    });
    await print(json ? JSON.stringify({ url, upstream, trace_file: traceFile }) : url);
    printProgress(`Use that as the client's base URL. Calls go to ${escapeLine(upstream)}. Ctrl-C stops it.`);
    if (traceFile === null) printProblem("Warning", "Nothing is recorded.", "Set enabled = true under [tracing].");
    else printProgress(`Recording to ${escapeLine(traceFile)}`);
    await stopped;
    await close();
  });
}
