// Arguments and options that several commands share. Each is defined once, so that it means the same in all.

import { type Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_CONCURRENCY } from "../settings/settings.js";
import { commaList, moreOf, portNumber, positiveInteger } from "./values.js";

/** What `addTraceOptions` parses. */
export interface TraceOptions {
  run?: string[];
  json?: boolean;
}

/** Adds `[traces...]`, `--run` and `--json`. `takes` is what the command reads without `--run`. */
export function addTraceOptions(command: Command, takes: "newest" | "all"): Command {
  command.argument("[traces...]", "files, folders or .gz (default: the configured trace file)");
  if (takes === "all")
    command.option("--run <ids>", "runs' ids, or their starts (default: all runs)", moreOf(commaList));
  else command.option("--run <id>", "a run's id, or the start of it (default: the newest)", oneId);
  return addJsonOption(command);
}

function oneId(text: string, earlier: string[] | undefined): string[] {
  const ids = moreOf(commaList)(text, earlier);
  if (ids.length === 1) return ids;
  throw new InvalidArgumentError("This command takes one run. To set several side by side, use compare.");
}

export function addJsonOption(command: Command): Command {
  return command.option("--json", "print JSON");
}

export function addConcurrencyOption(command: Command): Command {
  return command.option(
    "--concurrency <n>",
    `calls or runs under way at once (default: ${DEFAULT_CONCURRENCY})`,
    positiveInteger,
  );
}

export function addLimitOption(command: Command): Command {
  return command.option("--limit <n>", "only the last n runs", positiveInteger);
}

export function addPortOption(command: Command, byDefault: number): Command {
  return command.option("--port <n>", "the port on 127.0.0.1, or 0 for a free one", portNumber, byDefault);
}

export function addPublicKeyOption(command: Command): Command {
  return command.option("--public-key <file>", "the key that every run must be signed by");
}

export interface AgentOptions {
  agent?: string;
  root?: string;
}

export function addAgentOptions(command: Command): Command {
  const root = new Option("--root <folder>", "what the file-reading agent may read (default: the project)");
  return command
    .option("--agent <module>", "a module that exports your agent (default: the file-reading one)")
    .addOption(root.conflicts("agent"));
}

/** Adds `[file]` and `--task-id`, which choose benchmark tasks. */
export function addBenchmarkOptions(command: Command): Command {
  return command
    .argument("[file]", "the benchmark tasks (default: config/benchmarks.toml)")
    .option("--task-id <ids>", "only these tasks", moreOf(commaList));
}

/** The value of `--config`, whether it stood before or after the command. */
export function configOf(command: Command): string | undefined {
  return command.optsWithGlobals<{ config?: string }>().config;
}

/** What a suggested command needs to use the same settings. */
export function configArguments(command: Command): string[] {
  const file = configOf(command);
  return file === undefined ? [] : ["--config", file];
}

/** Ends the command's help with these uses, each given without the program's name. */
export function examples(command: Command, ...uses: string[]): Command {
  const lines = uses.map((use) => `  decision-tracer ${use}`);
  return command.addHelpText("after", `\n${uses.length === 1 ? "Example" : "Examples"}:\n${lines.join("\n")}`);
}
