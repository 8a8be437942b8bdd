import { type Command, InvalidArgumentError } from "commander";
import type { RunSummary } from "../../analysis/chain/types.js";
import { summarizeRun } from "../../analysis/explain-run.js";
import { matchesFilter, type RunFilter } from "../../analysis/run-filter.js";
import { formatList, listRow } from "../../report/format-list.js";
import type { RunStatus } from "../../trace/events.js";
import { addTraceOptions, examples, positiveInteger, type TraceOptions } from "../options.js";
import { jsonText, print, printProgress, stdoutTerminal } from "../output.js";
import { eachRun, settingsOf } from "../traces.js";

const STATUSES: RunStatus[] = ["ok", "error", "step_limit", "aborted", "paused", "unfinished"];
const SECONDS: Record<string, number> = { m: 60, h: 3600, d: 86_400 };
const LINES_PER_WRITE = 500;

export function define(command: Command): void {
  addTraceOptions(command, "all")
    .option("--model <text>", "only runs whose model's id holds this")
    .option("--status <list>", `only these: ${STATUSES.join(", ")}`, statuses)
    .option("--tool <name>", "only runs that chose this tool")
    .option("--tag <tag>", "only runs with this tag")
    .option("--task-id <id>", "only runs of this task")
    .option("--text <text>", "only runs that mention this")
    .option("--since <time>", "only runs since a date, or within 30m, 12h, 7d", since)
    .option("--limit <n>", "only the last n", positiveInteger);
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

function statuses(text: string): RunStatus[] {
  const names = text.split(/[,，]/).map((name) => name.trim()) as RunStatus[];
  if (names.every((name) => STATUSES.includes(name))) return names;
  throw new InvalidArgumentError(`The statuses are ${STATUSES.join(", ")}.`);
}

function since(text: string): number {
  const [, amount, unit = ""] = /^(\d+)([mhd])$/.exec(text) ?? [];
  if (amount) return Date.now() / 1000 - Number(amount) * (SECONDS[unit] ?? 0);
  // A bare date would be read as UTC, though the list shows local time.
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  if (Number.isNaN(time))
    throw new InvalidArgumentError("Write a date such as 2026-03-14, or an age such as 30m, 12h or 7d.");
  return time / 1000;
}
