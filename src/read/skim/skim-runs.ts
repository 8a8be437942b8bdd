import type { RunDetails, RunOutline } from "../../trace/outline.js";
import type { Run } from "../../trace/run.js";
import { indexRuns, noRuns } from "../index-runs.js";
import type { OnProblem } from "../problems.js";
import { runsIn } from "../read-runs.js";
import { RunIndex } from "../run-index.js";
import { Skimmer } from "./skimmer.js";

/** What to keep of a run, or null to leave it out. A run may be offered twice, and then the whole one counts. */
export interface Keep<Kept> {
  /** Whether outlines come with their details, which takes longer. */
  detailed: boolean;
  /** What it keeps is held until the input has been read. Undefined asks for the whole run, which is not held. */
  ofOutline(outline: RunOutline, details: RunDetails | undefined): Promise<Kept> | null | undefined;
  ofRun(run: Run): Promise<Kept> | null;
}

/** Something of each run, in batches and in the order of `readRuns`. Only runs that cannot be skimmed are parsed. */
export async function* skimRuns<Kept>(paths: string[], keep: Keep<Kept>, report: OnProblem): AsyncGenerator<Kept[]> {
  const skimmer = new Skimmer(keep.detailed);
  const index = new RunIndex(skimmer);
  const { table } = index;
  const sealed: { row: number; position: number; kept: Kept | null }[] = [];
  await indexRuns(paths, report, index, async () => {
    for (const { row, position, outline, details } of skimmer.sealed.splice(0)) {
      const kept = await keep.ofOutline(outline, details);
      if (kept !== undefined) sealed.push({ row, position, kept });
    }
  });

  const skimmed = sealed.filter(({ row, position }) => position === table.lastOf(row));
  const isSkimmed = new Uint8Array(table.ids.length);
  for (const { row } of skimmed) isSkimmed[row] = 1;
  let next = 0;
  const skimmedBefore = (position: number): Kept[] => {
    const batch: Kept[] = [];
    for (let one = skimmed[next]; one && one.position < position; one = skimmed[++next]) {
      if (one.kept !== null) batch.push(one.kept);
      one.kept = null;
    }
    return batch;
  };

  let any = skimmed.length > 0;
  try {
    const unskimmed = (rows: number[]): number[][] => [rows.filter((row) => !isSkimmed[row])];
    for await (const { run, indexed } of runsIn(index, undefined, report, unskimmed)) {
      any = true;
      const batch = skimmedBefore(indexed.last);
      const kept = await keep.ofRun(run);
      if (kept !== null) batch.push(kept);
      yield batch;
    }
  } finally {
    await index.close();
  }
  if (!any) throw noRuns(paths, true);
  yield skimmedBefore(Infinity);
}
