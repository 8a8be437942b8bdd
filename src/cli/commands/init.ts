import { relative } from "node:path";
import type { Command } from "commander";
import { commandLine } from "../../analysis/wording/shell.js";
import { Lines } from "../../report/story/lines.js";
import { initProject } from "../../settings/init-project.js";
import { loadSettings } from "../../settings/load-settings.js";
import { npxAdvice } from "../next-step.js";
import { addJsonOption, configArguments, configOf, examples } from "../options.js";
import { print, printJson, stdoutTerminal } from "../output.js";

export function define(command: Command): void {
  examples(addJsonOption(command), "init");
  command.action(async ({ json }: { json?: boolean }) => {
    const result = initProject({ config: configOf(command) });
    if (json) return printJson(result);
    const lines = new Lines(stdoutTerminal());
    const file = relative(process.cwd(), result.file);
    lines.text("", result.created ? `Wrote ${file}.` : `${file} exists already, and was left as it is.`);
    if (result.ignored) lines.text("", `Added ${result.ignored} to .gitignore, to keep raw traces out of git.`);
    const { api_key_env } = loadSettings({ config: result.file }).api;
    lines.command(
      api_key_env
        ? `Put your key in the environment variable ${api_key_env}, then check the set-up:`
        : "Check the set-up:",
      commandLine("doctor", ...configArguments(command)),
    );
    for (const advice of npxAdvice()) lines.text("", advice);
    return print(lines.toString());
  });
}
