import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { messageOf } from "../errors/message-of.js";
import type { OnProblem } from "./problems.js";

export interface FoundFile {
  file: string;
  /** The user gave this path, so it is an error if it holds no trace. */
  named: boolean;
  /** It can be read only once. */
  pipe: boolean;
}

const FINDINGS = /\.findings\.jsonl(?:[.-].*)?$/;
const ROTATED = /^(.*?)(?:\.(\d{1,4}))?(?:\.gz)?$/s;

/** The files that `paths` name or hold, each once. In a folder, the older parts of a rotated log come first. */
export async function findFiles(paths: string[], report: OnProblem): Promise<FoundFile[]> {
  const found = new Map<string, FoundFile>();
  const visit = async (file: string, named: boolean, linked: boolean): Promise<void> => {
    try {
      const stats = await stat(file, { bigint: true });
      const identity = stats.ino === 0n ? file : `${stats.dev}:${stats.ino}`;
      if (!stats.isDirectory()) {
        if ((named || stats.isFile()) && !found.has(identity))
          found.set(identity, { file, named, pipe: !stats.isFile() });
      } else if (!linked) {
        const entries = await readdir(file, { withFileTypes: true });
        for (const entry of entries.sort((a, b) => oldestFirst(a.name, b.name))) {
          const { name } = entry;
          const passOver = entry.isDirectory() ? name.startsWith(".") || name === "node_modules" : FINDINGS.test(name);
          if (!passOver) await visit(join(file, name), false, entry.isSymbolicLink());
        }
      }
    } catch (cause) {
      if (named) throw unreadable(file, cause);
      if (!linked) report({ file, line: 0, message: `It could not be read (${messageOf(cause)}).` });
    }
  };
  for (const path of paths) await visit(path, true, false);
  return [...found.values()];
}

export function unreadable(file: string, cause: unknown): DecisionTracerError {
  const missing = ["ENOENT", "ENOTDIR"].includes((cause as NodeJS.ErrnoException).code ?? "");
  return new DecisionTracerError({
    code: missing ? "trace_not_found" : "trace_unreadable",
    problem: missing ? `There is no trace at ${file}.` : `${file} could not be read (${messageOf(cause)}).`,
    fix: missing
      ? "Check the path, or record a run first: decision-tracer run TASK."
      : "Check that you may read it: a trace is created readable by its owner only.",
    cause,
  });
}

function oldestFirst(a: string, b: string): number {
  const [, baseA = "", ageA = 0] = ROTATED.exec(a) ?? [];
  const [, baseB = "", ageB = 0] = ROTATED.exec(b) ?? [];
  if (baseA !== baseB) return baseA < baseB ? -1 : 1;
  return Number(ageB) - Number(ageA) || (a < b ? -1 : 1);
}
