import type { Command } from "commander";
import { runTotals } from "../../analysis/chain/run-summary.js";
import type { RunSummary } from "../../analysis/chain/types.js";
import { loadPricer } from "../../analysis/cost/pricer.js";
import { summarizeRun } from "../../analysis/explain-run.js";
import { redactFacts } from "../../analysis/redact-run.js";
import { matchesFilter, outlineMatches, outlineSuffices, type RunFilter } from "../../analysis/run-filter.js";
import { type Keep, skimRuns } from "../../read/skim/skim-runs.js";
import { formatList, type ListRow, listRow } from "../../report/format-list.js";
import type { Settings } from "../../settings/settings.js";
import type { RunOutline } from "../../trace/outline.js";
import { addFilterOptions } from "../filter-options.js";
import { addTraceOptions, examples, positiveInteger, type TraceOptions } from "../options.js";
import { jsonText, print, printProgress, stdoutTerminal } from "../output.js";
import { eachRun, problemPrinter, settingsOf, tracePaths } from "../traces.js";

const LINES_PER_WRITE = 500;

type ListOptions = TraceOptions & RunFilter & { limit?: number };

export function define(command: Command): void {
  addFilterOptions(addTraceOptions(command, "all")).option("--limit <n>", "only the last n", positiveInteger);
  examples(command, "list", "list --status error,step_limit --since 7d", "list old-logs/ --tool read_file --json");
  command.action(async (traces: string[], options: ListOptions) => {
    const settings = settingsOf(command);
    if (options.json) await printArray(summaries(traces, options, settings));
    else await printTable((await rowsOf(traces, options, settings)).slice(-(options.limit ?? Infinity)));
  });
}

async function* summaries(traces: string[], options: ListOptions, settings: Settings): AsyncGenerator<RunSummary> {
  const last: RunSummary[] = [];
  for await (const run of eachRun(traces, options, settings)) {
    if (!matchesFilter(run, options)) continue;
    const summary = await summarizeRun(run, { settings });
    if (options.limit === undefined) yield summary;
    else if (last.push(summary) > options.limit) last.shift();
  }
  yield* last;
}

async function rowsOf(traces: string[], options: ListOptions, settings: Settings): Promise<ListRow[]> {
  const rowOf = async (run: RunOutline): Promise<ListRow> =>
    listRow(run, runTotals(run, await loadPricer(run, { settings })));
  const keep: Keep<ListRow> = {
    ofOutline: (outline) => (outlineMatches(outline, options) ? rowOf(outline) : null),
    ofRun: (run) => (matchesFilter(run, options) ? rowOf(redactFacts(run)) : null),
  };
  if (options.run === undefined && outlineSuffices(options))
    return skimRuns(tracePaths(traces, settings), keep, problemPrinter());
  const rows: ListRow[] = [];
  for await (const run of eachRun(traces, options, settings)) {
    const row = await keep.ofRun(run);
    if (row) rows.push(row);
  }
  return rows;
}

async function printArray(summaries: AsyncIterable<RunSummary>): Promise<void> {
  let held: string | undefined;
  for await (const summary of summaries) {
    await print(held === undefined ? "[" : `${held},`);
    held = jsonText(summary);
  }
  await print(held === undefined ? "[]" : `${held}\n]`);
}

async function printTable(rows: ListRow[]): Promise<void> {
  if (rows.length === 0) return printProgress("No run matches.");
  const lines: string[] = [];
  for (const line of formatList(rows, stdoutTerminal())) {
    if (lines.length === LINES_PER_WRITE) await print(lines.splice(0).join("\n"));
    lines.push(line);
  }
  await print(lines.join("\n"));
}
