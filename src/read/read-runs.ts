import type { Run } from "../trace/run.js";
import { buildRun } from "./build-run.js";
import { byStart, chooseRuns } from "./choose-runs.js";
import { findingsReader } from "./findings.js";
import { indexRuns, noRuns } from "./index-runs.js";
import { PausedRuns } from "./paused-runs.js";
import { type OnProblem, problemSink } from "./problems.js";
import { linesOfRuns } from "./run-lines.js";
import type { IndexedRun, RunTable } from "./run-table.js";

export type { ReadProblem } from "./problems.js";

export interface ReadOptions {
  /** Only this run: its whole id, or a start that no other id shares. */
  run?: string;
  /** Hears of each line that could not be read. Without it, they become one process warning. */
  onProblem?: OnProblem;
}

/** Streams the runs in files, folders, `.gz` files and pipes: each once and whole, in the order in which they end. */
export async function* readRuns(paths: string | string[], options: ReadOptions = {}): AsyncIterable<Run> {
  for await (const { run } of read(paths, options, (rows) => [rows])) yield run;
}

/** All the runs, oldest first. */
export async function loadRuns(paths: string | string[], options: ReadOptions = {}): Promise<Run[]> {
  const found: Found[] = [];
  for await (const one of read(paths, options, (rows) => [rows])) found.push(one);
  return found.sort((a, b) => byStart(a.indexed, b.indexed)).map(({ run }) => run);
}

/** The run that began last, or the one that `options.run` names. No other run is parsed. */
export async function loadRun(paths: string | string[], options: ReadOptions = {}): Promise<Run> {
  for await (const { run } of read(paths, options, newestFirst)) return run;
  throw noRuns([paths].flat(), true);
}

interface Found {
  run: Run;
  indexed: IndexedRun;
}

/** `plan` orders the chosen runs into passes over the input. */
async function* read(
  paths: string | string[],
  options: ReadOptions,
  plan: (rows: number[], table: RunTable) => Iterable<number[]>,
): AsyncGenerator<Found> {
  const { report, flush } = problemSink(options.onProblem);
  const index = await indexRuns([paths].flat(), report).catch((error: unknown) => {
    flush();
    throw error;
  });
  try {
    const paused = new PausedRuns(index);
    const findingsOf = findingsReader(report);
    let any = false;
    for (const rows of plan(chooseRuns(index.table, options.run), index.table)) {
      for await (const lines of linesOfRuns(index, index.table.runs(rows), report)) {
        const run = buildRun(lines, report);
        if (!run) continue;
        if (run.resume && run.thread_id !== null) run.resumes = await paused.before(lines.run, run.thread_id);
        run.file = lines.lines[0]?.file ?? null;
        if (run.file) run.findings = findingsOf(run.file, run.trace_id);
        any = true;
        yield { run, indexed: lines.run };
      }
    }
    if (!any) throw noRuns([paths].flat(), true);
  } finally {
    flush();
    await index.close();
  }
}

/** One run at a time: the next is needed only where every line of the newer one is damaged. */
function* newestFirst(rows: number[], table: RunTable): Iterable<number[]> {
  for (const row of rows.sort((a, b) => table.compare(b, a))) yield [row];
}
