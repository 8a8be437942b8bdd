import type { ComponentChild, VNode } from "preact";
import type { TaskComparison } from "../../../analysis/compare/types.js";
import { escapeLine } from "../../../analysis/wording/escape.js";
import { count, dateTime, duration, known, shortId } from "../../../analysis/wording/units.js";
import type { Entry } from "../library.js";
import { Model, Outcome } from "../parts/badges.js";
import { Figure, spentOf } from "../parts/figures.js";
import { href } from "../route.js";

export interface Column {
  name: string;
  title: string;
  /** Null where unknown. */
  cell(entry: Entry): ComponentChild;
}

const COLUMNS: Column[] = [
  { name: "model", title: "Model", cell: (entry) => <Model of={entry} /> },
  { name: "steps", title: "Steps", cell: ({ total_steps }) => count(total_steps) },
  { name: "time", title: "Time", cell: ({ total_latency_ms }) => known(total_latency_ms, duration) },
  { name: "tokens", title: "Tokens", cell: (entry) => spentOf(entry).tokens },
  { name: "cost", title: "Cost", cell: (entry) => spentOf(entry).cost },
  { name: "started", title: "Started", cell: ({ started_at }) => known(started_at, dateTime) },
];

/** A column that is unknown for every run is named once, rather than filled with that word. */
export function columnsOf(entries: Entry[]): { columns: Column[]; unknown: string[] } {
  const columns = COLUMNS.filter(({ cell }) => entries.some((entry) => cell(entry) !== null));
  const unknown = COLUMNS.filter((column) => !columns.includes(column) && column.name !== "started");
  return { columns, unknown: unknown.map(({ name }) => name) };
}

export function TaskName({ task }: { task: TaskComparison }): VNode {
  const hasId = task.task_id !== task.task && task.task_id !== task.runs[0]?.trace_id;
  return (
    <>
      {hasId && <span class="task-id">{escapeLine(task.task_id)}</span>}
      {task.task === null ? <span class="faint">Task unknown</span> : escapeLine(task.task)}
    </>
  );
}

export function GroupLine({ group, isCurrent }: { group: [Entry, ...Entry[]]; isCurrent: boolean }): VNode {
  const { task, trace_id } = group[0];
  const judged = task.runs.filter(({ passed }) => passed !== null);
  const facts = [
    judged.length > 0
      ? `${judged.filter(({ passed }) => passed).length} of ${judged.length} passed`
      : count(task.runs.length, "run"),
    count(task.distinct_paths, "path"),
  ];
  return (
    <a class={`run-line group ${isCurrent ? "current" : ""}`} href={href({ view: "compare", task: trace_id })}>
      <span class="clip grow">
        <TaskName task={task} />
      </span>
      <span class="muted wide">{facts.join(" · ")}</span>
      <span class="go">Compare</span>
    </a>
  );
}

interface Props {
  entry: Entry;
  isRepeat: boolean;
  columns: Column[];
  isCurrent: boolean;
  onOpen(): void;
}

export function RunLine({ entry, isRepeat, columns, isCurrent, onOpen }: Props): VNode {
  const { trace_id, answer, failed_steps, has_cause } = entry;
  return (
    <a class={`run-line ${isCurrent ? "current" : ""}`} href={href({ run: trace_id })} onClick={onOpen}>
      <span class="c-outcome">
        <Outcome of={entry} />
      </span>
      <span class="c-task">
        <code class="faint wide">{shortId(trace_id)}</code>
        <span class={isRepeat ? "clip muted" : "clip strong"}>
          {isRepeat ? (
            answer ? (
              escapeLine(answer)
            ) : (
              <span class="faint">No answer</span>
            )
          ) : (
            <TaskName task={entry.task} />
          )}
        </span>
        {has_cause && <span class="badge tested">cause tested</span>}
        {failed_steps > 0 && <span class="badge warn wide">{count(failed_steps, "failed step")}</span>}
      </span>
      {columns.map(({ name, cell }) => (
        <span key={name} class={`c-${name}`}>
          {cell(entry) ?? <Figure text={null} />}
        </span>
      ))}
    </a>
  );
}
