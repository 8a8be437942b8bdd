import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { messageOf } from "../errors/message-of.js";
import { type FoundFile, findFiles, unreadable } from "./find-files.js";
import { Input } from "./lines/input.js";
import type { OnProblem, ReadProblem } from "./problems.js";
import { RunIndex } from "./run-index.js";

/** A file that has shown this many lines and no trace among them is something else. */
const MAX_STRANGE_LINES = 1000;
const LOG_NAME = /\.(?:jsonl?|ndjson|log)(?:[.\-_][^/\\]*)?$/i;

/** Finds every run in `paths`. The caller closes the index. `afterChunk` is awaited after each batch of lines. */
export async function indexRuns(
  paths: string[],
  report: OnProblem,
  index = new RunIndex(),
  afterChunk?: () => Promise<void>,
): Promise<RunIndex> {
  try {
    for (const found of await findFiles(paths, report)) await indexFile(index, found, report, afterChunk);
    if (index.table.ids.length === 0) throw noRuns(paths, index.recognised > 0);
    return index;
  } catch (error) {
    await index.close();
    throw error;
  }
}

/** `damaged` says that there were trace lines, but none that could be used. */
export function noRuns(paths: string[], damaged: boolean): DecisionTracerError {
  const where = paths.join(", ") || "an empty list of paths";
  return new DecisionTracerError({
    code: "no_runs",
    problem: damaged ? `No run could be read from ${where}: its lines are damaged.` : `There are no runs in ${where}.`,
    fix: damaged
      ? "Repair the lines that were reported."
      : "Record one with decision-tracer run TASK, or pass the file or folder that your tracer writes to.",
  });
}

async function indexFile(
  index: RunIndex,
  { file, named, pipe }: FoundFile,
  report: OnProblem,
  afterChunk?: () => Promise<void>,
): Promise<void> {
  const before = index.recognised;
  // Until the file proves to be a trace, its lines are not damaged ones.
  const problems: ReadProblem[] = [];
  const failure = (cause: unknown): ReadProblem => {
    const { code, syscall } = cause as NodeJS.ErrnoException;
    if (code?.startsWith("Z_")) return { file, line: 0, message: `The archive is damaged (${messageOf(cause)}).` };
    if (!syscall) throw cause;
    if (named) throw unreadable(file, cause);
    return { file, line: 0, message: `It could not be read (${messageOf(cause)}).` };
  };
  try {
    const source = index.addInput(await Input.open(file, pipe));
    reading: for await (const lines of source.input.lines()) {
      if (!named && !LOG_NAME.test(file) && source.input.opening !== "{") return;
      for (const line of lines) {
        const message = index.addLine(source, line);
        if (!message) continue;
        problems.push({ file, line: line.number, message });
        if (index.recognised === before && problems.length >= MAX_STRANGE_LINES) break reading;
      }
      if (index.recognised > before) for (const problem of problems.splice(0)) report(problem);
      await afterChunk?.();
    }
  } catch (cause) {
    const problem = failure(cause);
    if (named && index.recognised === before) problems.unshift(problem);
    else report(problem);
  }
  const [first] = problems;
  if (!named || !first) return;
  throw new DecisionTracerError({
    code: "not_a_trace",
    problem: `${file} is not a trace. ${first.line > 0 ? `Line ${first.line}: ` : ""}${first.message}`,
    fix: 'Pass UTF-8 JSON Lines whose lines have "step", "event" and "payload", or a log with one object of "messages" per run.',
  });
}
