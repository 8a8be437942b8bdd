import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { findFiles } from "../read/find-files.js";
import { findingsFile } from "../read/findings.js";
import { type OnProblem, problemSink } from "../read/problems.js";
import { loadSettings } from "../settings/load-settings.js";
import { existingTraces } from "../settings/trace-path.js";
import { collectView, type ViewOptions } from "./data/collect-view.js";
import type { ViewData } from "./data/types.js";
import { compress } from "./html.js";

interface Snapshot {
  version: string;
  body: Buffer;
}

/** Each read is followed by a rest so many times as long, which leaves most of the core to the agent. */
const REST = 3;

/**
 * Returns a function that gives the page's data, read anew only when a trace or its findings have changed. Without
 * `named` paths it follows the configured files, also those that do not exist yet.
 */
export function liveData(named: string[], options: ViewOptions): () => Promise<Snapshot> {
  const config = loadSettings(options);
  let latest: { version: string; body: Promise<Buffer> } | undefined;
  let restUntil = 0;

  async function refresh(): Promise<Snapshot> {
    const started = performance.now();
    if (!latest || started >= restUntil) {
      const paths = named.length > 0 ? named : existingTraces(config.tracing.trace_file);
      const version = await versionOf(paths);
      if (latest?.version !== version) {
        const isFirst = !latest;
        // Problems are told once. After that the page counts them, and a line that is half written is no news.
        const onProblem = isFirst ? options.onProblem : (): void => {};
        // A failure is kept like a result: finding that the traces are too large takes as long as reading them.
        latest = { version, body: read(paths, { ...options, config, onProblem }).then(compress) };
        await latest.body.catch(() => {});
        if (!isFirst) restUntil = performance.now() + REST * (performance.now() - started);
      }
    }
    return { version: latest.version, body: await latest.body };
  }

  let reading: Promise<Snapshot> | undefined;
  return () => {
    reading ??= refresh().finally(() => {
      reading = undefined;
    });
    return reading;
  };
}

/** Null before the first run. Traces that hold nothing but damaged lines, or lack the named run, are an error. */
async function read(paths: string[], options: ViewOptions): Promise<ViewData | null> {
  const { report, flush } = problemSink(options.onProblem);
  let isDamaged = false;
  const onProblem: OnProblem = (problem) => {
    isDamaged = true;
    report(problem);
  };
  try {
    return await collectView(paths, { ...options, onProblem }, (file) => file);
  } catch (error) {
    if (DecisionTracerError.find(error)?.code === "no_runs" && !isDamaged && options.run === undefined) return null;
    throw error;
  } finally {
    flush();
  }
}

async function versionOf(paths: string[]): Promise<string> {
  const hash = createHash("sha256");
  for (const { file, pipe } of await findFiles(paths, () => {})) {
    for (const each of pipe ? [] : [file, findingsFile(file)]) {
      const stats = await stat(each).catch(() => null);
      hash.update(JSON.stringify([each, stats?.ino, stats?.size, stats?.mtimeMs, stats?.mode]));
    }
  }
  return hash.digest("hex");
}
