import { groupBy } from "../group-by.js";
import { rateOf } from "../statistics.js";
import { differencesFrom } from "./differences.js";
import type { Digest } from "./digest.js";
import { align, type Divergence, firstDivergence } from "./divergence.js";
import { isSameRow, turnText } from "./turns.js";
import type { Alignment, Difference, Path, Repeats, TaskComparison } from "./types.js";

type Placed = Digest & { place: number };

const MAX_COLUMNS = 4;
/** Sixteen runs that all agree are the fewest whose interval clears this. */
const STABLE = 0.8;

export function compareTask(digests: [Digest, ...Digest[]]): TaskComparison {
  const all = digests.map((digest, place): Placed => ({ ...digest, place }));
  const whole = all.filter(({ isWhole }) => isWhole);
  const paths = pathsOf(whole);
  const models = groupBy(all, ({ model }) => model).map(repeatsOf);
  const columns = whole.length <= MAX_COLUMNS ? whole : representatives(models).flatMap((place) => all[place] ?? []);
  return {
    task_id: digests[0].task_id,
    task: digests[0].task,
    runs: digests.map(({ trace_id, model, trial, status, passed, answer }) => ({
      trace_id,
      model,
      trial,
      status,
      passed,
      answer,
    })),
    paths,
    distinct_paths: paths.length,
    first_divergence: divergenceOf(whole, true),
    models,
    alignment: columns.length > 1 ? alignmentOf(columns) : null,
    differences: differencesOf(columns),
  };
}

function pathsOf(runs: Placed[]): Path[] {
  return groupBy(runs, ({ tool_sequence }) => JSON.stringify(tool_sequence))
    .map((group) => ({ tools: group[0].tool_sequence, count: group.length, runs: group.map(({ place }) => place) }))
    .sort((a, b) => b.count - a.count);
}

function repeatsOf(runs: [Placed, ...Placed[]]): Repeats {
  const whole = runs.filter(({ isWhole }) => isWhole);
  const paths = pathsOf(whole);
  const agreement = whole.length > 1 ? rateOf({ hits: paths[0]?.count ?? 0, samples: whole.length }) : null;
  return {
    model: runs[0].model,
    runs: runs.length,
    paths,
    agreement,
    stable: agreement !== null && agreement.low >= STABLE,
    first_split: divergenceOf(whole, false),
    passes: runs.some(({ passed }) => passed !== null) ? runs.filter(({ passed }) => passed).length : null,
  };
}

function divergenceOf(runs: Placed[], withArguments: boolean): Divergence | null {
  const found = firstDivergence(
    runs.map(({ turns }) => turns),
    { withArguments },
  );
  const placed = (indices: number[]): number[] => indices.flatMap((index) => runs[index]?.place ?? []);
  return (
    found && {
      ...found,
      branches: found.branches.map((branch) => ({ ...branch, runs: placed(branch.runs) })),
    }
  );
}

/** A run of each model's commonest path, then of their other paths while there is room. */
function representatives(models: Repeats[]): number[] {
  const firsts = models.flatMap(({ paths }) => paths[0]?.runs[0] ?? []);
  const others = models.flatMap(({ paths }) => paths.slice(1)).sort((a, b) => b.count - a.count);
  return [...firsts, ...others.flatMap(({ runs }) => runs[0] ?? [])].slice(
    0,
    Math.max(MAX_COLUMNS, Math.min(firsts.length, 2 * MAX_COLUMNS)),
  );
}

function alignmentOf(columns: Placed[]): Alignment {
  const rows = align(columns.map(({ turns }) => turns)).map((row) => ({
    same: isSameRow(row),
    cells: row.map((turn) => turn && { step: turn.step, action: turnText(turn) }),
  }));
  return { runs: columns.map(({ place }) => place), rows };
}

function differencesOf(columns: Placed[]): Difference[] {
  const [base] = columns;
  const anyLooked = columns.some(({ tool_sequence }) => tool_sequence.length > 0);
  return columns.flatMap((run) => {
    const isBlind = anyLooked && run.tool_sequence.length === 0 && run.answer !== null;
    const blind = isBlind ? [{ kind: "no_tools" as const, text: "answered without reading anything" }] : [];
    return [...blind, ...(base && run !== base ? differencesFrom(base, run) : [])].map((found) => ({
      ...found,
      run: run.place,
    }));
  });
}
