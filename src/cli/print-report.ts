import { type Command, Option } from "commander";
import type { Block } from "../report/document/blocks.js";
import { toMarkdown } from "../report/document/to-markdown.js";
import { toTerminal } from "../report/document/to-terminal.js";
import { print, printJson, stdoutTerminal } from "./output.js";

export interface FormatOptions {
  json?: boolean;
  markdown?: boolean;
}

export function addMarkdownOption(command: Command): Command {
  return command.addOption(new Option("--markdown", "print Markdown").conflicts("json"));
}

export function printReport(data: unknown, blocks: () => Block[], { json, markdown }: FormatOptions): Promise<void> {
  if (json) return printJson(data);
  return print(markdown ? toMarkdown(blocks()) : toTerminal(blocks(), stdoutTerminal()));
}
