import { randomUUID } from "node:crypto";
import { stat } from "node:fs/promises";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { findFiles } from "../read/find-files.js";
import { findingsFile } from "../read/findings.js";
import { type OnProblem, problemSink } from "../read/problems.js";
import { loadSettings } from "../settings/load-settings.js";
import { existingTraces } from "../settings/trace-path.js";
import { changesSince } from "./data/changes.js";
import { collectView, newViewMemory, type ViewMemory, type ViewOptions } from "./data/collect-view.js";
import type { ViewData } from "./data/types.js";
import { compress } from "./html.js";

interface Snapshot {
  version: string;
  data: ViewData | null;
  /** For a page that holds the version before this one, only the changes. */
  bodyFor(held: unknown): Buffer;
}

/** Each read is followed by a rest so many times as long, which leaves most of the core to the agent. */
const REST = 3;
/** The pool keeps the texts of runs that have changed or left, so it is made anew once it has doubled, and passed this. */
const SMALL_POOL = 10_000_000;

/**
 * Returns a function that gives the page's data, brought up to date only when a trace or its findings have changed.
 * Without `named` paths it follows the configured files, also those that do not exist yet.
 */
export function liveData(named: string[], options: ViewOptions): () => Promise<Snapshot> {
  const config = loadSettings(options);
  // A failure is kept like a result: finding that the traces are too large takes as long as reading them.
  let latest: { state: FileState; result: Promise<Snapshot> } | undefined;
  let memory = newViewMemory();
  let poolLimit = 0;
  let restUntil = 0;

  async function update(paths: string[], { layout }: FileState): Promise<Snapshot> {
    // Problems are told once. After that the page counts them, and a line that is half written is no news.
    const onProblem = latest ? (): void => {} : options.onProblem;
    const wasLayout = latest?.state.layout;
    const before = await latest?.result.catch(() => undefined);
    const isAnew = !before || layout !== wasLayout || memory.pool.size > poolLimit;
    if (isAnew) memory = newViewMemory();
    const data = await read(paths, { ...options, config, onProblem }, memory);
    if (isAnew) poolLimit = Math.max(SMALL_POOL, 2 * memory.pool.size);
    return snapshotOf(data, before);
  }

  async function refresh(): Promise<Snapshot> {
    const started = performance.now();
    if (latest && started < restUntil) return latest.result;
    const paths = named.length > 0 ? named : existingTraces(config.tracing.trace_file);
    const state = await stateOf(paths);
    if (latest?.state.layout !== state.layout || latest.state.traces !== state.traces) {
      const isFirst = !latest;
      latest = { state, result: update(paths, state) };
      await latest.result.catch(() => {});
      if (!isFirst) restUntil = performance.now() + REST * (performance.now() - started);
    }
    return latest.result;
  }

  let reading: Promise<Snapshot> | undefined;
  return () => {
    reading ??= refresh().finally(() => {
      reading = undefined;
    });
    return reading;
  };
}

function snapshotOf(data: ViewData | null, before: Snapshot | undefined): Snapshot {
  const base = before?.version;
  const changes = data && before?.data && changesSince(before.data, data);
  return { version: randomUUID(), data, bodyFor: (held) => compress(changes && held === base ? changes : data) };
}

/** Null before the first run. Traces that hold nothing but damaged lines, or lack the named run, are an error. */
async function read(paths: string[], options: ViewOptions, memory: ViewMemory): Promise<ViewData | null> {
  const { report, flush } = problemSink(options.onProblem);
  let isDamaged = false;
  const onProblem: OnProblem = (problem) => {
    isDamaged = true;
    report(problem);
  };
  try {
    return await collectView(paths, { ...options, onProblem }, { nameOf: (file) => file, memory });
  } catch (error) {
    if (DecisionTracerError.find(error)?.code === "no_runs" && !isDamaged && options.run === undefined) return null;
    throw error;
  } finally {
    flush();
  }
}

interface FileState {
  traces: string;
  /** What a run depends on besides its lines: which files there are, and their findings. */
  layout: string;
}

async function stateOf(paths: string[]): Promise<FileState> {
  const state = { traces: "", layout: "" };
  const statsOf = async (file: string): Promise<string> => {
    const stats = await stat(file).catch(() => null);
    return JSON.stringify([file, stats?.ino, stats?.size, stats?.mtimeMs, stats?.mode]);
  };
  for (const { file, pipe } of await findFiles(paths, () => {})) {
    if (pipe) continue;
    state.traces += await statsOf(file);
    state.layout += JSON.stringify(file) + (await statsOf(findingsFile(file)));
  }
  return state;
}
