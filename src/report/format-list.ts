import type { RunTotals } from "../analysis/chain/types.js";
import { count, dateTime, dollars, duration, known, shortId, tokenTotal } from "../analysis/wording/units.js";
import { isScriptedId } from "../trace/chat.js";
import type { RunOutline } from "../trace/outline.js";
import { redact } from "./redact.js";
import { statusPaint } from "./story/format-chain.js";
import { type Column, tableLines } from "./table.js";
import { paletteOf, type Terminal } from "./terminal.js";

const MAX_TASK = 120;
const UNKNOWN = "-";

/** What a row needs of a run. A long list keeps no more than this. */
export type ListRow = ReturnType<typeof listRow>;

export function listRow(
  run: RunOutline,
  { usage, total_steps, total_latency_ms, cost_usd }: RunTotals,
): Pick<RunOutline, "status"> &
  Record<"id" | "started" | "model" | "steps" | "time" | "tokens" | "cost" | "task", string> {
  const task = redact(run.task ?? UNKNOWN);
  return {
    id: shortId(run.trace_id),
    status: run.status,
    started: known(run.started_at, dateTime) ?? UNKNOWN,
    model: `${run.model ?? UNKNOWN}${run.scripted && !isScriptedId(run.model) ? " (scripted)" : ""}`,
    steps: count(total_steps),
    time: known(total_latency_ms, duration) ?? UNKNOWN,
    tokens: known(tokenTotal(usage), count) ?? UNKNOWN,
    cost: known(cost_usd, dollars) ?? UNKNOWN,
    // A copy: a slice would keep the whole of a long task in memory.
    task: task.length > MAX_TASK ? `${[...task.slice(0, 2 * MAX_TASK)].slice(0, MAX_TASK).join("")}…` : task,
  };
}

export function formatList(rows: ListRow[], terminal: Terminal): Iterable<string> {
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
  return tableLines(columns.flat(), rows, terminal);
}
