import type { Command } from "commander";
import type { RunSummary } from "../../analysis/chain/types.js";
import { summarizeRun } from "../../analysis/explain-run.js";
import { matchesFilter, type RunFilter } from "../../analysis/run-filter.js";
import { formatList, listRow } from "../../report/format-list.js";
import { addFilterOptions } from "../filter-options.js";
import { addTraceOptions, examples, positiveInteger, type TraceOptions } from "../options.js";
import { jsonText, print, printProgress, stdoutTerminal } from "../output.js";
import { eachRun, settingsOf } from "../traces.js";

const LINES_PER_WRITE = 500;

export function define(command: Command): void {
  addFilterOptions(addTraceOptions(command, "all")).option("--limit <n>", "only the last n", positiveInteger);
  examples(command, "list", "list --status error,step_limit --since 7d", "list old-logs/ --tool read_file --json");
  command.action(async (traces: string[], options: TraceOptions & RunFilter & { limit?: number }) => {
    const settings = settingsOf(command);
    const { limit, json } = options;
    async function* summaries(): AsyncGenerator<RunSummary> {
      const last: RunSummary[] = [];
      for await (const run of eachRun(traces, options, settings)) {
        if (!matchesFilter(run, options)) continue;
        const summary = await summarizeRun(run, { settings });
        if (limit === undefined) yield summary;
        else if (last.push(summary) > limit) last.shift();
      }
      yield* last;
    }
    await (json ? printArray(summaries()) : printTable(summaries()));
  });
}

async function printArray(summaries: AsyncIterable<RunSummary>): Promise<void> {
  let held: string | undefined;
  for await (const summary of summaries) {
    await print(held === undefined ? "[" : `${held},`);
    held = jsonText(summary);
  }
  await print(held === undefined ? "[]" : `${held}\n]`);
}

async function printTable(summaries: AsyncIterable<RunSummary>): Promise<void> {
  const rows = [];
  for await (const summary of summaries) rows.push(listRow(summary));
  const lines = rows.length > 0 ? formatList(rows, stdoutTerminal()) : [];
  if (lines.length === 0) printProgress("No run matches.");
  for (let at = 0; at < lines.length; at += LINES_PER_WRITE)
    await print(lines.slice(at, at + LINES_PER_WRITE).join("\n"));
}
