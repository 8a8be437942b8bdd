import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { count } from "../../../analysis/wording/units.js";
import type { Library } from "../library.js";
import { outcomeOf } from "../parts/badges.js";
import { useKeys } from "../parts/keys.js";
import { Rows } from "../parts/rows.js";
import { href, type Route, replaceRoute } from "../route.js";
import { type Column, columnsOf, GroupLine, RunLine } from "./run-line.js";
import { findRuns, runRows, WITH_FAILED_STEP } from "./run-rows.js";

/** So that coming back from a run finds the list where it was. */
let lastOpened: string | undefined;
let lastRoute: Route = { view: "runs" };

export function runsHref(): string {
  return href(lastRoute);
}

export function RunsView({ library, route }: { library: Library; route: Route }): VNode {
  const all = useMemo(() => [...library.entries.values()], [library]);
  const { q, model, status, tool, sort = "-started", flat } = route;
  const found = useMemo(() => findRuns(all, route), [all, q, model, status, tool]);
  const rows = useMemo(() => runRows(found, sort, !flat), [found, sort, flat]);
  const { columns, unknown } = useMemo(() => columnsOf(all), [all]);
  const [current, setCurrent] = useState(() =>
    rows.findIndex((row) => "entry" in row && row.entry.trace_id === lastOpened),
  );
  lastRoute = route;
  const search = useRef<HTMLInputElement>(null);
  const move = (by: number) => (): void => setCurrent(Math.max(0, Math.min(rows.length - 1, current + by)));
  useKeys({ "/": () => search.current?.focus(), j: move(1), k: move(-1), ArrowDown: move(1), ArrowUp: move(-1) });
  useEffect(() => {
    document.querySelector<HTMLElement>(".rows .current")?.focus({ preventScroll: true });
  }, [current]);

  const change = (part: Route): void => {
    setCurrent(-1);
    document.querySelector(".rows")?.scrollTo(0, 0);
    replaceRoute({ ...route, ...part });
  };
  const filter = (key: "model" | "status" | "tool", label: string, values: string[]): VNode => (
    <select
      aria-label={label}
      value={route[key] ?? ""}
      onChange={(event) => change({ [key]: event.currentTarget.value })}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {[...new Set([...values, ...(route[key] ? [route[key]] : [])])].sort().map((value) => (
        <option key={value} value={value}>
          {value}
        </option>
      ))}
    </select>
  );
  const heading = ({ name, title }: Pick<Column, "name" | "title">): VNode => {
    const first = ["task", "outcome", "model"].includes(name) ? name : `-${name}`;
    const next = sort !== first ? first : first === name ? `-${name}` : name;
    return (
      <span class={`c-${name}`} key={name}>
        <button type="button" class="plain" title={`Sort by ${name}`} onClick={() => change({ sort: next })}>
          {title}
          {sort === name ? " ↑" : sort === `-${name}` ? " ↓" : ""}
        </button>
      </span>
    );
  };

  return (
    <div class="runs fills">
      <h1 class="unseen">Runs</h1>
      <div class="toolbar">
        <input
          ref={search}
          type="search"
          aria-label="Search"
          placeholder="Search tasks, answers, calls and results"
          value={q ?? ""}
          onInput={(event) => change({ q: event.currentTarget.value })}
        />
        {filter(
          "status",
          "Outcome",
          all.flatMap((entry) => [outcomeOf(entry)[0], ...(entry.failed_steps > 0 ? [WITH_FAILED_STEP] : [])]),
        )}
        {filter(
          "model",
          "Model",
          all.flatMap((entry) => entry.model ?? []),
        )}
        {filter(
          "tool",
          "Tool",
          all.flatMap((entry) => entry.tool_sequence),
        )}
        <label>
          <input type="checkbox" checked={!flat} onChange={() => change({ flat: flat ? "" : "1" })} /> Group repeats
        </label>
        <output class="muted">
          {found.length < all.length && `${count(found.length)} of `}
          {count(all.length, "run")}
          {all.length > 0 && unknown.length > 0 && ` · ${unknown.join(", ")} unknown`}
        </output>
      </div>
      <div class="run-line heads">
        {[
          { name: "outcome", title: "Outcome" },
          { name: "task", title: flat ? "Task" : "Task and answers" },
          ...columns,
        ].map(heading)}
      </div>
      {rows.length === 0 && <p class="empty">No run matches.</p>}
      <Rows
        items={rows}
        height={36}
        label="Runs"
        current={current}
        row={(row, index) =>
          "group" in row ? (
            <GroupLine group={row.group} isCurrent={index === current} />
          ) : (
            <RunLine
              {...row}
              columns={columns}
              isCurrent={index === current}
              onOpen={() => {
                lastOpened = row.entry.trace_id;
              }}
            />
          )
        }
      />
    </div>
  );
}
