import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import type { IndexedRun, RunIndex } from "./run-index.js";

const SHOWN = 5;

/** Oldest first. Runs without a time come before the others, in the order of the input. */
export function byStart(a: IndexedRun, b: IndexedRun): number {
  return (a.startedAt ?? -1) - (b.startedAt ?? -1) || a.first - b.first;
}

/** Every run, or the one whose id is or begins with `name`. */
export function chooseRuns(index: RunIndex, name: string | undefined): IndexedRun[] {
  const all = [...index.runs.values()];
  if (name === undefined) return all;
  const exact = index.runs.get(name);
  const prefix = name.trim().toLowerCase();
  const matches = exact ? [exact] : all.filter(({ id }) => prefix !== "" && id.toLowerCase().startsWith(prefix));
  if (matches.length === 1) return matches;
  if (matches.length === 0) {
    throw new DecisionTracerError({
      code: "unknown_run",
      problem: `No run has an id that begins with ${JSON.stringify(name)}.`,
      fix: "decision-tracer list shows the ids.",
    });
  }
  const ids = matches.slice(0, SHOWN).map(({ id }) => JSON.stringify(id));
  throw new DecisionTracerError({
    code: "ambiguous_run",
    problem: `${matches.length} runs have an id that begins with ${JSON.stringify(name)}: ${ids.join(", ")}${matches.length > SHOWN ? " and more" : ""}.`,
    fix: "Give more of the id.",
  });
}
