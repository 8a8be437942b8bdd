import { type Command, Option } from "commander";
import type { Block } from "../report/document/blocks.js";
import { toMarkdown } from "../report/document/to-markdown.js";
import { toTerminal } from "../report/document/to-terminal.js";
import { Lines } from "../report/story/lines.js";
import type { Terminal } from "../report/terminal.js";
import { print, printJson, printProgress, stderrTerminal, stdoutTerminal } from "./output.js";

export interface FormatOptions {
  json?: boolean;
  markdown?: boolean;
}

export function addMarkdownOption(command: Command): Command {
  return command.addOption(new Option("--markdown", "print Markdown").conflicts("json"));
}

/** For a command that has `--markdown`. */
export function printReport(data: unknown, blocks: () => Block[], { json, markdown }: FormatOptions): Promise<void> {
  if (json) return printJson(data);
  return print(markdown ? toMarkdown(blocks()) : toTerminal(blocks(), stdoutTerminal()));
}

export function printResult<Result>(
  result: Result,
  format: (result: Result, terminal: Terminal) => string,
  { json }: FormatOptions,
): Promise<void> {
  return json ? printJson(result) : print(format(result, stdoutTerminal()));
}

/** Prints raw text to standard error, redacted, escaped and wrapped. */
export function printNote(text: string): void {
  const lines = new Lines(stderrTerminal());
  lines.text("", text);
  printProgress(lines.toString());
}
