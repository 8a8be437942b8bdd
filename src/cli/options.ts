// Arguments and options that several commands share.
import { type Command, InvalidArgumentError } from "commander";

/** What `addTraceOptions` parses. */
export interface TraceOptions {
  run?: string;
  json?: boolean;
}

/** Adds `[traces...]`, `--run` and `--json`. `takes` is what the command reads without `--run`. */
export function addTraceOptions(command: Command, takes: "newest" | "all"): Command {
  command
    .argument("[traces...]", "files, folders or .gz (default: the configured trace file)")
    .option("--run <id>", `a run's id, or the start of it (default: ${takes === "all" ? "all runs" : "the newest"})`);
  return addJsonOption(command);
}

export function addJsonOption(command: Command): Command {
  return command.option("--json", "print JSON");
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

/** Parses an option such as `--step` or `--repeat`. */
export function positiveInteger(text: string): number {
  const value = Number(text.normalize("NFKC"));
  if (Number.isSafeInteger(value) && value >= 1) return value;
  throw new InvalidArgumentError("It must be a whole number from 1.");
}

/** Parses `--port`, where 0 asks for a free one. */
export function portNumber(text: string): number {
  const digits = text.normalize("NFKC").trim();
  if (/^\d+$/.test(digits) && Number(digits) <= 65_535) return Number(digits);
  throw new InvalidArgumentError("It must be a whole number from 0 to 65535.");
}

/** Parses a list such as `claude, gpt`, also with Chinese commas. */
export function commaList(text: string): string[] {
  const items = text
    .split(/[,，、]/)
    .map((item) => item.trim())
    .filter((item) => item !== "");
  if (items.length > 0) return items;
  throw new InvalidArgumentError("It must name at least one.");
}
