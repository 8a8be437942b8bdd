import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import type { IndexedRun, RunTable } from "./run-table.js";

const SHOWN = 5;

/** Oldest first. Runs without a time come before the others, in the order of the input. */
export function byStart(a: IndexedRun, b: IndexedRun): number {
  return (a.startedAt ?? -1) - (b.startedAt ?? -1) || a.first - b.first;
}

/** The rows of every run, or of those whose ids are or begin with `names`, in the order of the input. */
export function chooseRuns(table: RunTable, names: string | string[] | undefined): number[] {
  if (names === undefined) return table.ids.map((_, row) => row);
  return [...new Set([names].flat().map((name) => rowNamed(table, name)))].sort((a, b) => a - b);
}

function rowNamed(table: RunTable, name: string): number {
  const exact = table.rowOf(name);
  if (exact !== undefined) return exact;
  const prefix = name.trim().toLowerCase();
  const matches = [...table.ids.keys()].filter(
    (row) => prefix !== "" && table.ids[row]?.toLowerCase().startsWith(prefix),
  );
  if (matches.length === 1) return matches[0] as number;
  if (matches.length === 0) {
    throw new DecisionTracerError({
      code: "unknown_run",
      problem: `No run has an id that begins with ${JSON.stringify(name)}.`,
      fix: "decision-tracer list shows the ids.",
    });
  }
  const ids = matches.slice(0, SHOWN).map((row) => JSON.stringify(table.ids[row]));
  throw new DecisionTracerError({
    code: "ambiguous_run",
    problem: `${matches.length} runs have an id that begins with ${JSON.stringify(name)}: ${ids.join(", ")}${matches.length > SHOWN ? " and more" : ""}.`,
    fix: "Give more of the id.",
  });
}
