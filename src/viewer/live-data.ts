import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import { findFiles } from "../read/find-files.js";
import { findingsFile } from "../read/findings.js";
import { collectView, type ViewOptions } from "./data/collect-view.js";
import { compress } from "./html.js";

export interface Snapshot {
  version: string;
  body: Buffer;
}

/** Returns a function that gives the page's data, read anew only when a trace or its findings have changed. */
export function liveData(paths: string[], options: ViewOptions): () => Promise<Snapshot> {
  let latest: Snapshot | undefined;
  let reading: Promise<Snapshot> | undefined;
  let restUntil = 0;
  async function refresh(): Promise<Snapshot> {
    const started = performance.now();
    if (latest && started < restUntil) return latest;
    const version = await versionOf(paths);
    if (latest?.version === version) return latest;
    // Problems are told once. After that the page counts them, and a line that is half written is no news.
    const onProblem = latest ? (): void => {} : options.onProblem;
    const body = compress(await collectView(paths, { ...options, onProblem }, (file) => file));
    // A large trace that keeps growing takes at most half of a core from the agent that writes it.
    if (latest) restUntil = 2 * performance.now() - started;
    latest = { version, body };
    return latest;
  }
  return () => {
    reading ??= refresh().finally(() => {
      reading = undefined;
    });
    return reading;
  };
}

async function versionOf(paths: string[]): Promise<string> {
  const hash = createHash("sha256");
  for (const { file, pipe } of await findFiles(paths, () => {})) {
    for (const each of pipe ? [] : [file, findingsFile(file)]) {
      const stats = await stat(each).catch(() => null);
      hash.update(JSON.stringify([each, stats?.ino, stats?.size, stats?.mtimeMs]));
    }
  }
  return hash.digest("hex");
}
