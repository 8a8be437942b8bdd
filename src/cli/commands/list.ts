import type { Command } from "commander";
import { listedRun, runTotals } from "../../analysis/chain/run-summary.js";
import { loadPricer, type Pricer } from "../../analysis/cost/pricer.js";
import { redactFacts, redactorOf } from "../../analysis/redact-run.js";
import { matchesFilter, needsOf, outlineMatches, type RunFilter } from "../../analysis/run-filter.js";
import { type Keep, skimRuns } from "../../read/skim/skim-runs.js";
import { formatList, type ListRow, listRow } from "../../report/format-list.js";
import { type JsonRow, JsonRows, jsonArray } from "../../report/list-json.js";
import type { Settings } from "../../settings/settings.js";
import type { RunDetails, RunOutline } from "../../trace/outline.js";
import { addFilterOptions } from "../filter-options.js";
import { addLimitOption, addTraceOptions, examples, type TraceOptions } from "../options.js";
import { print, printBytes, printProgress, stdoutTerminal } from "../output.js";
import { eachRun, problemPrinter, settingsOf, tracePaths } from "../traces.js";

const LINES_PER_WRITE = 500;
// Skimmed runs wait in memory for the end of the input. Past either limit the others are parsed, and not held.
const MAX_HELD_BYTES = 256 * 2 ** 20;
const MAX_HELD_ROWS = 200_000;
/** A table holds its rows to fit its columns to them, so a longer list is printed as several. */
const MAX_TABLE_BYTES = 50 * 2 ** 20;

type ListOptions = TraceOptions & RunFilter & { limit?: number };

/** How a run is shown. `details` are there for `--json`. */
interface Rows<Row> {
  of(run: RunOutline, price: Pricer, details: RunDetails | undefined): Row;
  isFull(): boolean;
}

export function define(command: Command): void {
  addLimitOption(addFilterOptions(addTraceOptions(command, "all")));
  examples(command, "list", "list --status error,step_limit --since 7d", "list old-logs/ --tool read_file --json");
  command.action(async (traces: string[], options: ListOptions) => {
    const settings = settingsOf(command);
    const chosen = async <Row>(rows: Rows<Row>): Promise<Row[][] | AsyncIterable<Row[]>> => {
      const batches = batchesOf(traces, options, settings, rows);
      return options.limit ? [await lastOf(batches, options.limit)] : batches;
    };
    await (options.json ? printBytes(jsonArray(await chosen(jsonRows()))) : printTables(await chosen(tableRows())));
  });
}

function tableRows(): Rows<ListRow> {
  let bytes = 0;
  return {
    of(run, price) {
      const row = listRow(run, runTotals(run, price));
      bytes += heapBytes(row);
      return row;
    },
    isFull: () => bytes > MAX_TABLE_BYTES,
  };
}

/** Roughly, with the copy of the task that the table makes. */
function heapBytes({ task }: ListRow): number {
  return 400 + 4 * task.length;
}

function jsonRows(): Rows<JsonRow> {
  // Small buffers are cut from a pool, and the usual one holds only a dozen rows.
  Buffer.poolSize = 2 ** 20;
  const rows = new JsonRows();
  return {
    of: (run, price, details) => rows.of(listedRun(run, details as RunDetails, price)),
    isFull: () => rows.bytes > MAX_HELD_BYTES || rows.count > MAX_HELD_ROWS,
  };
}

async function* batchesOf<Row>(
  traces: string[],
  options: ListOptions,
  settings: Settings,
  rows: Rows<Row>,
): AsyncGenerator<Row[]> {
  const needs = needsOf(options);
  const redactor = redactorOf({ settings });
  const rowOf = async (run: RunOutline, details: RunDetails | undefined): Promise<Row> =>
    rows.of(run, await loadPricer(run, { settings }), details);
  const keep: Keep<Row> = {
    detailed: options.json === true || needs === "details",
    ofOutline(outline, details) {
      if (!outlineMatches(outline, details, options)) return null;
      return rows.isFull() ? undefined : rowOf(outline, details);
    },
    ofRun(run) {
      if (!matchesFilter(run, options)) return null;
      const shown = redactFacts(run, { redactor });
      return rowOf(shown, shown);
    },
  };
  if (options.run === undefined && needs !== "run")
    return yield* skimRuns(tracePaths(traces, settings), keep, problemPrinter());
  for await (const run of eachRun(traces, options, settings)) {
    const row = await keep.ofRun(run);
    if (row) yield [row];
  }
}

async function lastOf<Row>(batches: AsyncIterable<Row[]>, limit: number): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const batch of batches) {
    for (const row of batch) rows.push(row);
    if (rows.length > 2 * limit) rows.splice(0, rows.length - limit);
  }
  return rows.slice(-limit);
}

async function printTables(batches: ListRow[][] | AsyncIterable<ListRow[]>): Promise<void> {
  const rows: ListRow[] = [];
  let bytes = 0;
  for await (const batch of batches) {
    for (const row of batch) {
      if (bytes > MAX_TABLE_BYTES) {
        await printTable(rows.splice(0));
        bytes = 0;
      }
      bytes += heapBytes(row);
      rows.push(row);
    }
  }
  await (rows.length === 0 ? printProgress("No run matches.") : printTable(rows));
}

async function printTable(rows: ListRow[]): Promise<void> {
  const lines: string[] = [];
  for (const line of formatList(rows, stdoutTerminal())) {
    if (lines.length === LINES_PER_WRITE) await print(lines.splice(0).join("\n"));
    lines.push(line);
  }
  await print(lines.join("\n"));
}
