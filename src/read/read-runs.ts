import type { Run } from "../trace/run.js";
import { buildRun } from "./build-run.js";
import { byStart, chooseRuns } from "./choose-runs.js";
import { indexRuns, noRuns } from "./index-runs.js";
import { PausedRuns } from "./paused-runs.js";
import { type OnProblem, problemSink } from "./problems.js";
import type { IndexedRun } from "./run-index.js";
import { linesOfRuns } from "./run-lines.js";

export type { ReadProblem } from "./problems.js";

export interface ReadOptions {
  /** Only this run: its whole id, or a start that no other id shares. */
  run?: string;
  /** Hears of each line that could not be read. Without it, they become one process warning. */
  onProblem?: OnProblem;
}

/** Streams the runs in files, folders, `.gz` files and pipes: each once and whole, in the order in which they end. */
export async function* readRuns(paths: string | string[], options: ReadOptions = {}): AsyncIterable<Run> {
  for await (const { run } of read(paths, options, (runs) => [runs])) yield run;
}

/** All the runs, oldest first. */
export async function loadRuns(paths: string | string[], options: ReadOptions = {}): Promise<Run[]> {
  const found: Found[] = [];
  for await (const one of read(paths, options, (runs) => [runs])) found.push(one);
  return found.sort((a, b) => byStart(a.indexed, b.indexed)).map(({ run }) => run);
}

/** The run that began last, or the one that `options.run` names. No other run is parsed. */
export async function loadRun(paths: string | string[], options: ReadOptions = {}): Promise<Run> {
  for await (const { run } of read(paths, options, newestFirst)) return run;
  throw noRuns([paths].flat());
}

interface Found {
  run: Run;
  indexed: IndexedRun;
}

/** `plan` orders the chosen runs into passes over the input. */
async function* read(
  paths: string | string[],
  options: ReadOptions,
  plan: (runs: IndexedRun[]) => Iterable<IndexedRun[]>,
): AsyncGenerator<Found> {
  const { report, flush } = problemSink(options.onProblem);
  const index = await indexRuns([paths].flat(), report).catch((error: unknown) => {
    flush();
    throw error;
  });
  try {
    const paused = new PausedRuns(index);
    let any = false;
    for (const wanted of plan(chooseRuns(index, options.run))) {
      for await (const lines of linesOfRuns(index, wanted, report)) {
        const run = buildRun(lines, report);
        if (!run) continue;
        if (run.resume && run.thread_id !== null) run.resumes = await paused.before(lines.run, run.thread_id);
        any = true;
        yield { run, indexed: lines.run };
      }
    }
    if (!any) throw noRuns([paths].flat(), options.run);
  } finally {
    flush();
    await index.close();
  }
}

/** One run at a time: the next is needed only where every line of the newer one is damaged. */
function* newestFirst(runs: IndexedRun[]): Iterable<IndexedRun[]> {
  for (const run of runs.sort(byStart).reverse()) yield [run];
}
