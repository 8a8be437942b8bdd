import type { Command } from "commander";
import { historyBlocks } from "../../report/history-blocks.js";
import { baselineHistory } from "../../testing/check/history.js";
import { addBenchmarkOptions, addJsonOption, configOf, examples } from "../options.js";
import { addMarkdownOption, type FormatOptions, printReport } from "../print-report.js";

export function define(command: Command): void {
  addMarkdownOption(addJsonOption(addBenchmarkOptions(command)));
  examples(command, "history", "history --task-id default-model");
  command.action(async (file: string | undefined, options: FormatOptions & { taskId?: string[] }) => {
    const history = await baselineHistory({ file, tasks: options.taskId, config: configOf(command) });
    await printReport(history, () => historyBlocks(history), options);
  });
}
