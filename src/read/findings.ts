import { readFileSync, statSync } from "node:fs";
import { FINDINGS_FORMAT, type Finding } from "../trace/finding.js";
import { isRecord, parseJson } from "../trace/json.js";
import { boolean, count, faultOf, list, nullable, number, object, oneOf, type Shape, string } from "./formats/shape.js";
import type { OnProblem } from "./problems.js";

const rate = object({ hits: count, samples: count, low: number, high: number });
const place = {
  text: string,
  kind: oneOf("task", "user", "system", "tool_result", "tool_description", "own_words"),
  step: nullable(count),
  tool: nullable(string),
  message: nullable(count),
  start: count,
  end: count,
};
const cause = object({
  text: string,
  pieces: list(object(place, { supplies: string, origin: object(place) })),
  with: rate,
  without: rate,
  absent: list(string),
  instead: list(object({ action: string, count })),
});
const finding: Shape = object({
  trace_id: string,
  step: count,
  model: string,
  scripted: boolean,
  decision: string,
  match: nullable(string),
  verdict: oneOf("cause", "no_cause", "inconclusive"),
  samples: count,
  causes: list(cause),
  full: rate,
  emptied: rate,
  notes: list(string),
});

/** Where a trace file's findings are kept. Its rotated and compressed copies share the place. */
export function findingsFile(traceFile: string): string {
  return `${traceFile.replace(/(?:\.jsonl?(?:[.-]\d+)*)?(?:\.gz)?$/i, "")}.findings.jsonl`;
}

/** The records in a findings file whose lines hold `wanted`. Those of kind `sample` are many, so most are not parsed. */
export function* recordsIn(
  file: string,
  wanted: string,
  report?: OnProblem,
): Generator<[Record<string, unknown>, number]> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return;
  for (const [index, text] of new TextDecoder().decode(readFileSync(file)).split("\n").entries()) {
    if (!text.includes(wanted)) continue;
    const record = parseJson(text);
    if (isRecord(record) && record.format === FINDINGS_FORMAT) yield [record, index + 1];
    else report?.({ file, line: index + 1, message: "The finding is damaged, or needs a newer decision-tracer." });
  }
}

/** Returns a function that gives a run's findings, oldest first. Each file is read once. */
export function findingsReader(report: OnProblem): (traceFile: string, traceId: string) => Finding[] {
  const files = new Map<string, Map<string, Finding[]>>();
  return (traceFile, traceId) => {
    const byRun = files.get(traceFile) ?? readFindings(findingsFile(traceFile), report);
    files.set(traceFile, byRun);
    return byRun.get(traceId) ?? [];
  };
}

function readFindings(file: string, report: OnProblem): Map<string, Finding[]> {
  const byRun = new Map<string, Finding[]>();
  for (const [record, line] of recordsIn(file, '"finding"', report)) {
    if (record.finding === undefined) continue;
    const fault = faultOf(object({ finding }), record);
    const found = record.finding as Finding;
    if (fault) report({ file, line, message: fault });
    else byRun.set(found.trace_id, [...(byRun.get(found.trace_id) ?? []), found]);
  }
  return byRun;
}
