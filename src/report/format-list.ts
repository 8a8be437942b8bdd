import type { RunSummary } from "../analysis/chain/types.js";
import { redact } from "./redact.js";
import { statusPaint } from "./story/format-chain.js";
import { type Column, renderTable } from "./table.js";
import { paletteOf, type Terminal } from "./terminal.js";
import { count, dateTime, dollars, duration, shortId } from "./units.js";

const MAX_TASK = 120;
const UNKNOWN = "-";

/** What a row needs of a run. A long list keeps no more than this. */
export type ListRow = ReturnType<typeof listRow>;

export function listRow(
  run: RunSummary,
): Pick<RunSummary, "status"> &
  Record<"id" | "started" | "model" | "steps" | "time" | "tokens" | "cost" | "task", string> {
  const { input_tokens = null, output_tokens = null } = run.usage ?? {};
  const task = redact(run.task ?? UNKNOWN);
  return {
    id: shortId(run.trace_id),
    status: run.status,
    started: run.started_at === null ? UNKNOWN : dateTime(run.started_at),
    model: `${run.model ?? UNKNOWN}${run.scripted && !run.model?.startsWith("scripted") ? " (scripted)" : ""}`,
    steps: count(run.total_steps),
    time: run.total_latency_ms === null ? UNKNOWN : duration(run.total_latency_ms),
    tokens: input_tokens === null || output_tokens === null ? UNKNOWN : count(input_tokens + output_tokens),
    cost: run.cost_usd === null ? UNKNOWN : dollars(run.cost_usd),
    // A copy: a slice would keep the whole of a long task in memory.
    task: task.length > MAX_TASK ? `${[...task.slice(0, 2 * MAX_TASK)].slice(0, MAX_TASK).join("")}…` : task,
  };
}

export function formatList(rows: ListRow[], terminal: Terminal): string[] {
  const palette = paletteOf(terminal);
  const column = (key: keyof ListRow, more: Partial<Column<ListRow>> = {}): Column<ListRow>[] =>
    rows.every((row) => row[key] === UNKNOWN) ? [] : [{ title: key.toUpperCase(), cell: (row) => row[key], ...more }];
  const columns = [
    column("id", { title: "RUN" }),
    column("started", { drop: 2 }),
    column("model", { min: 14, drop: 1 }),
    column("status", { paint: (cell, { status }) => statusPaint(status, palette)(cell) }),
    column("steps", { align: "right", drop: 3 }),
    column("time", { align: "right", drop: 5 }),
    column("tokens", { align: "right", drop: 6 }),
    column("cost", { align: "right", drop: 4 }),
    column("task", { min: Math.min(20, terminal.width - 22) }),
  ];
  return renderTable(columns.flat(), rows, terminal);
}
