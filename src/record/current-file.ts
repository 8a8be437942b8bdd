import { tracePathAt } from "../settings/trace-path.js";
import { TraceFile } from "./trace-file.js";

const DAY_MS = 86_400_000;

/** Returns a function that gives the file for a run that begins now. */
export function currentFile(pattern: string): () => TraceFile {
  let file = TraceFile.at(tracePathAt(pattern, Date.now()));
  if (!pattern.includes("{date}")) return () => file;
  let day: number | undefined;
  return () => {
    const now = Date.now();
    if (day === Math.floor(now / DAY_MS)) return file;
    day = Math.floor(now / DAY_MS);
    const { unreported } = file;
    file.unreported = null;
    file = TraceFile.at(tracePathAt(pattern, now));
    // No run will begin in the old file, so its losses are told in the new one.
    if (unreported) file.addUnreported(unreported.count, unreported.reason);
    return file;
  };
}
