import { diffArrays } from "diff";
import { groupBy } from "../group-by.js";
import { callsKey, type Turn, toolsKey, turnText } from "./turns.js";

export interface Divergence {
  /** Which tool-using turn, from 1, and its step in the first run. */
  turn: number;
  step: number | null;
  kind: "tools" | "arguments";
  /** What was done there, commonest first. `runs` are places in the list that was compared. */
  branches: { action: string; tools: string[]; runs: number[] }[];
}

/** Past this many differences two runs have little in common, and are set side by side in order. */
const MAX_EDITS = 500;

/** The first turn at which the runs do not all do the same; null where they never part. */
export function firstDivergence(runs: Turn[][], { withArguments = true } = {}): Divergence | null {
  for (const [index, first] of (runs[0] ?? []).entries()) {
    const here = runs.map((turns, run) => ({ run, turn: turns[index] as Turn }));
    const differs = (key: (turn: Turn) => string): boolean => here.some(({ turn }) => key(turn) !== key(first));
    const kind = differs(toolsKey) ? "tools" : withArguments && differs(callsKey) ? "arguments" : null;
    if (kind === null) continue;
    const groups = groupBy(here, ({ turn }) => (kind === "tools" ? toolsKey(turn) : callsKey(turn)));
    const branches = groups.map((members) => {
      const isUniform = members.every(({ turn }) => callsKey(turn) === callsKey(members[0].turn));
      return {
        action: turnText(members[0].turn, { withArguments: isUniform }),
        tools: members[0].turn.calls.map(({ tool }) => tool),
        runs: members.map(({ run }) => run),
      };
    });
    return {
      turn: index + 1,
      step: first.step,
      kind,
      branches: branches.sort((a, b) => b.runs.length - a.runs.length),
    };
  }
  return null;
}

/** Rows of turns, one column a run, with turns that call the same tools in one row. */
export function align(runs: Turn[][]): (Turn | null)[][] {
  let rows: (Turn | null)[][] = [];
  for (const [column, turns] of runs.entries()) {
    const keys = rows.map((row) => new Set(row.flatMap((turn) => (turn ? toolsKey(turn) : []))));
    const own = turns.map((turn) => new Set([toolsKey(turn)]));
    const comparator = (a: Set<string>, b: Set<string>): boolean => [...b].some((key) => a.has(key));
    const changes = diffArrays(keys, own, { comparator, maxEditLength: MAX_EDITS }) ?? [
      { count: rows.length, removed: true, added: false },
      { count: turns.length, removed: false, added: true },
    ];
    const merged: (Turn | null)[][] = [];
    let [row, turn, oldCount, newCount] = [0, 0, 0, 0];
    // Turns that differ stand opposite each other, as far as both sides have any.
    const pairOff = (): void => {
      for (let i = 0; i < Math.max(oldCount, newCount); i++) {
        merged.push([
          ...((i < oldCount && rows[row++]) || Array(column).fill(null)),
          (i < newCount && turns[turn++]) || null,
        ]);
      }
      oldCount = newCount = 0;
    };
    for (const { count, removed, added } of changes) {
      if (!removed && !added) pairOff();
      if (!added) oldCount += count;
      if (!removed) newCount += count;
      if (!removed && !added) pairOff();
    }
    pairOff();
    rows = merged;
  }
  return rows;
}
