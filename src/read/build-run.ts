import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import type { TraceEvent } from "../trace/events.js";
import { isRecord } from "../trace/json.js";
import type { Run } from "../trace/run.js";
import { RunFolder } from "../trace/run-folder.js";
import { basicEvent } from "./formats/basic-event.js";
import { basicRun } from "./formats/basic-run.js";
import { eventFault, headerOf, refuseNewerFormat } from "./formats/check-event.js";
import { messageRun } from "./formats/message-run.js";
import type { OnProblem } from "./problems.js";
import type { RunLine, RunLines } from "./run-lines.js";

/** The run that the lines make, or null where none of them can be used. */
export function buildRun({ run: { id, kind }, lines }: RunLines, report: OnProblem): Run | null {
  const [first] = lines;
  if (!first) return null;
  if (kind === "messages") {
    const run = messageRun(id, first.record);
    if (typeof run !== "string") return run;
    report({ file: first.file, line: first.line, message: run });
    return null;
  }
  if (kind === "trace" && lines.some(isFormatOne)) return tracedRun(id, lines, report);
  const events = lines.flatMap(({ file, line, record }) => {
    const event = basicEvent(record);
    if (typeof event !== "string") return [event];
    // The first pass has checked the lines that carry no id.
    if (kind === "trace") report({ file, line, message: event });
    return [];
  });
  return events.length > 0 ? basicRun(id, events) : null;
}

/** A small handler that adds a `trace_id` still writes the basic format. */
function isFormatOne({ record }: RunLine): boolean {
  const { payload } = record;
  return "hash" in record || headerOf(record) !== undefined || (isRecord(payload) && "start" in payload);
}

function tracedRun(id: string, lines: RunLine[], report: OnProblem): Run | null {
  for (const { record, file, line } of lines) refuseNewerFormat(record, file, line);
  const folder = new RunFolder(id);
  let used = false;
  // Rotated files can be given in any order.
  for (const { file, line, record } of lines.toSorted((a, b) => Number(a.record.step) - Number(b.record.step))) {
    const message = eventFault(record) ?? fold(folder, record as unknown as TraceEvent);
    if (message) report({ file, line, message });
    else used = true;
  }
  return used ? folder.finish() : null;
}

function fold(folder: RunFolder, event: TraceEvent): string | null {
  try {
    folder.add(event);
    return null;
  } catch (error) {
    if (error instanceof DecisionTracerError) return error.problem;
    throw error;
  }
}
