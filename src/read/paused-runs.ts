import { byStart } from "./choose-runs.js";
import { headerOf } from "./formats/check-event.js";
import type { RunIndex } from "./run-index.js";
import { linesOfRuns } from "./run-lines.js";
import type { IndexedRun } from "./run-table.js";

/** Finds the paused run that another continues. It reads their headers only once a run asks. */
export class PausedRuns {
  readonly #index: RunIndex;
  #byThread: Map<unknown, IndexedRun[]> | undefined;

  constructor(index: RunIndex) {
    this.#index = index;
  }

  /** The id of the latest run on `thread` that began before `run` and paused. */
  async before(run: IndexedRun, thread: string): Promise<string | null> {
    this.#byThread ??= await this.#read();
    return this.#byThread.get(thread)?.findLast((paused) => byStart(paused, run) < 0)?.id ?? null;
  }

  async #read(): Promise<Map<unknown, IndexedRun[]>> {
    const byThread = new Map<unknown, IndexedRun[]>();
    const headers = [...this.#index.table.runs(this.#index.paused)]
      .map((run) => (run.inOrder ? { ...run, last: run.first } : run))
      .sort((a, b) => a.first - b.first);
    for await (const { run, lines } of linesOfRuns(this.#index, headers, () => {})) {
      const thread = lines.map(({ record }) => headerOf(record)).find(Boolean)?.thread_id;
      if (!byThread.get(thread)?.push(run)) byThread.set(thread, [run]);
    }
    for (const runs of byThread.values()) runs.sort(byStart);
    return byThread;
  }
}
