import type { RunOutline } from "../../trace/outline.js";
import type { Run } from "../../trace/run.js";
import { indexRuns, noRuns } from "../index-runs.js";
import type { OnProblem } from "../problems.js";
import { runsIn } from "../read-runs.js";
import { RunIndex } from "../run-index.js";
import { Skimmer } from "./skimmer.js";

/** What to keep of a run, or null to leave it out. A run may be offered twice, and then the whole one counts. */
export interface Keep<Kept> {
  ofOutline(outline: RunOutline): Promise<Kept> | null;
  ofRun(run: Run): Promise<Kept> | null;
}

/** Something of each run, in the order of `readRuns`. Only the runs that cannot be skimmed are parsed. */
export async function skimRuns<Kept>(paths: string[], keep: Keep<Kept>, report: OnProblem): Promise<Kept[]> {
  const skimmer = new Skimmer();
  const index = new RunIndex(skimmer);
  const { table } = index;
  const kept: (Kept | null | undefined)[] = [];
  const sealedAt: number[] = [];
  await indexRuns(paths, report, index, async () => {
    while (kept.length < table.ids.length) {
      kept.push(undefined);
      sealedAt.push(-1);
    }
    for (const { row, position, outline } of skimmer.sealed.splice(0)) {
      kept[row] = await keep.ofOutline(outline);
      sealedAt[row] = position;
    }
  });
  const rows = table.ids.map((_, row) => row);
  const rest = rows.filter((row) => sealedAt[row] !== table.lastOf(row));
  for (const row of rest) kept[row] = undefined;
  try {
    for await (const { run, indexed } of runsIn(index, undefined, report, () => [rest])) {
      kept[table.rowOf(indexed.id) as number] = await keep.ofRun(run);
    }
  } finally {
    await index.close();
  }
  if (kept.every((one) => one === undefined)) throw noRuns(paths, true);
  return rows
    .sort((a, b) => table.lastOf(a) - table.lastOf(b))
    .map((row) => kept[row])
    .filter((one) => one !== undefined && one !== null);
}
