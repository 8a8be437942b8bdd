// Finds a run that has just been written, without reading all that the trace file held before it.
import { createReadStream, statSync } from "node:fs";
import { text } from "node:stream/consumers";
import type { TraceEvent } from "../../trace/events.js";
import { parseJson } from "../../trace/json.js";

/** Where a trace file ended at some moment. */
export interface TraceEnd {
  file: string;
  bytes: number;
}

export function endOf(file: string): TraceEnd {
  try {
    return { file, bytes: statSync(file).size };
  } catch {
    // A file that cannot be written is the tracer's to report.
    return { file, bytes: 0 };
  }
}

/** The lines that `file` has gained, or none if it cannot be read. After midnight it may be another than `end`'s. */
export async function linesSince(end: TraceEnd | null, file: string): Promise<string[]> {
  const start = file === end?.file ? end.bytes : 0;
  // It stops where the file ends now, or it would chase the runs that are still being written.
  const stream = createReadStream(file, { start, end: Math.max(start, endOf(file).bytes) });
  // Not readline, which on Node 24 also breaks at a U+2028 inside a text.
  return (await text(stream).catch(() => "")).split("\n");
}

export function linesOfRun(lines: string[], traceId: string): string[] {
  return lines.filter((line) => line.includes(traceId) && eventIn(line)?.trace_id === traceId);
}

export function eventIn(line = ""): TraceEvent | undefined {
  return parseJson(line) as unknown as TraceEvent | undefined;
}
