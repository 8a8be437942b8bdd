import type { Command } from "commander";
import { escapeText } from "../../analysis/wording/escape.js";
import { count, shortId } from "../../analysis/wording/units.js";
import { type ExportResult, exportRuns } from "../../export/export-runs.js";
import { interruptSignal } from "../interrupt.js";
import { addTraceOptions, examples, type TraceOptions } from "../options.js";
import { printProblem } from "../output.js";
import { printResult } from "../print-report.js";
import { progressLine } from "../progress.js";
import { problemPrinter, settingsOf, tracePaths } from "../traces.js";
import { numberFromZero } from "../values.js";

interface Options extends TraceOptions {
  endpoint?: string;
  again?: boolean;
  waitMinutes?: number;
  state?: string;
}

const SHOWN_IDS = 5;

export function define(command: Command): void {
  addTraceOptions(command, "all")
    .option("--endpoint <url>", "the OTLP/HTTP address (default: OTEL_EXPORTER_OTLP_ENDPOINT)")
    .option("--again", "also send what has been sent before")
    .option("--wait-minutes <n>", "silence after which an open run counts as crashed (default: 60)", numberFromZero)
    .option("--state <folder>", "where to record what was sent (default: beside the traces)");
  examples(
    command,
    "export --endpoint http://localhost:6006",
    "export old-logs/ --endpoint http://localhost:6006 --wait-minutes 0 --json",
  );
  command.action(async (traces: string[], { json, ...options }: Options) => {
    const config = settingsOf(command);
    const line = progressLine();
    const result = await exportRuns({
      ...options,
      traces: traces.length > 0 ? tracePaths(traces, config) : [],
      config,
      signal: interruptSignal(),
      onProblem: problemPrinter(),
      onProgress: (done, total) => line.show(`Exporting: ${count(done)} of ${count(total, "run")}`),
    }).finally(line.clear);
    await printResult(result, summary, { json });
    const { refused, failure } = result;
    if (refused[0]) {
      const ids = refused.slice(0, SHOWN_IDS).map(({ trace_id }) => shortId(trace_id));
      const which = `${count(refused.length, "run")} (${ids.join(", ")}${refused.length > SHOWN_IDS ? ", …" : ""})`;
      const fix = "The next export sends each of them by itself, which shows the ones at fault.";
      printProblem("Error", `The back end did not take all of ${which}: ${refused[0].reason}`, fix);
    }
    if (failure) printProblem("Error", failure.problem, failure.fix);
    if (failure || refused.length > 0) process.exitCode = 1;
  });
}

function summary({ endpoint, runs, spans, already_sent, under_way, without_times }: ExportResult): string {
  const lines = [
    `Sent ${count(runs, "run")} (${count(spans, "span")}) to ${escapeText(endpoint)}.`,
    already_sent > 0 && `Sent before: ${count(already_sent, "run")}.`,
    under_way > 0 && `Still under way, and left for a later export: ${count(under_way, "run")}.`,
    without_times > 0 && `Without times, and placed at the file's last change: ${count(without_times, "run")}.`,
  ];
  return lines.filter(Boolean).join("\n");
}
