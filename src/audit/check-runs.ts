import { checkRun } from "../analysis/audit/check-run.js";
import { type Repeat, repeatOf } from "../analysis/audit/items/reproducible.js";
import type { RunOutcomes } from "../analysis/audit/tally.js";
import { type RedactOptions, redactRun } from "../analysis/redact-run.js";
import type { OnProblem } from "../read/problems.js";
import { runsIn } from "../read/read-runs.js";
import type { RunIndex } from "../read/run-index.js";
import type { IndexedRun } from "../read/run-table.js";
import type { Run } from "../trace/run.js";
import type { ChainOutcomes } from "./chain-verifier.js";

export interface CheckedRun extends Pick<Run, "source" | "file"> {
  outcomes: RunOutcomes;
  repeat: Repeat | string;
  /** Changes with the run's lines. Without one, the run is read every time. */
  stamp: string | undefined;
}

interface Options extends RedactOptions {
  chains: Map<string, ChainOutcomes>;
  known: Map<string, CheckedRun>;
  /** The runs in format 1 that hold a secret all the same. */
  withSecrets: Pick<Set<string>, "has">;
  onRun?: (run: Run) => void;
  onProblem: OnProblem;
}

/** What each run shows by itself, in the order in which they end. Only those not `known` as they are now are read. */
export async function checkRuns(index: RunIndex, rows: number[], options: Options): Promise<Map<string, CheckedRun>> {
  // A message log's id is a hash of its content. The length tells a run that grew between the index and the scan.
  function stampOf({ id, kind, first, last }: IndexedRun): string | undefined {
    const head = kind === "messages" ? id : options.chains.get(id)?.head;
    return head && `${head} ${last - first}`;
  }
  const all = [...index.table.runs(rows)];
  const checked = new Map<string, CheckedRun>();
  for (const indexed of all) {
    const known = options.known.get(indexed.id);
    if (known?.stamp && known.stamp === stampOf(indexed)) checked.set(indexed.id, known);
  }

  let hadProblem = false;
  const report: OnProblem = (problem) => {
    hadProblem = true;
    options.onProblem(problem);
  };
  const changed = rows.filter((row) => !checked.has(index.table.ids[row] as string));
  for await (const { run: given, indexed } of runsIn(index, undefined, report, () => [changed])) {
    // A finding may cut a text short, and half a key is not recognised later.
    const source = options.withSecrets.has(indexed.id) ? "basic" : given.source;
    const run = { ...redactRun({ ...given, source }, options), source: given.source };
    // A problem must be met again to be told again.
    const stamp = hadProblem ? undefined : stampOf(indexed);
    hadProblem = false;
    checked.set(indexed.id, {
      source: run.source,
      file: run.file,
      outcomes: checkRun(run),
      repeat: repeatOf(run),
      stamp,
    });
    options.onRun?.(given);
  }
  const ids = all.sort((a, b) => a.last - b.last).map(({ id }) => id);
  return new Map(ids.filter((id) => checked.has(id)).map((id) => [id, checked.get(id) as CheckedRun]));
}
