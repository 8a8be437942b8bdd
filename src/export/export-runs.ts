import { statSync } from "node:fs";
import { loadPricer } from "../analysis/cost/pricer.js";
import { redactorOf, redactRun } from "../analysis/redact-run.js";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { shownUrl } from "../gateway/endpoints.js";
import { chooseRuns } from "../read/choose-runs.js";
import { indexRuns } from "../read/index-runs.js";
import { type OnProblem, problemSink } from "../read/problems.js";
import { type ReadOptions, runsIn } from "../read/read-runs.js";
import type { RunIndex } from "../read/run-index.js";
import { loadSettings } from "../settings/load-settings.js";
import type { Settings, SettingsOptions } from "../settings/settings.js";
import { existingTraces } from "../settings/trace-path.js";
import { loadCodec } from "./otlp/codec.js";
import { destinationOf, type Environment } from "./otlp/destination.js";
import { sender, UNREACHABLE } from "./otlp/sender.js";
import { type Delivered, Outbox } from "./outbox.js";
import { lastActivity, spansOf } from "./spans/run-spans.js";
import type { Entry } from "./state/ledger.js";
import { Ledgers } from "./state/ledgers.js";
import { planRun } from "./state/plan.js";

export interface ExportOptions extends SettingsOptions, ReadOptions {
  /** Files and folders. Default: the configured trace files and their rotated copies. */
  traces?: string[];
  /** The back end's OTLP/HTTP address. Beats the environment. */
  endpoint?: string;
  /** Where the `OTEL_` variables are read. Default: `process.env`. */
  env?: Environment;
  /** Also sends what has been sent before. */
  again?: boolean;
  /** A run without an end counts as crashed after this much silence. Default: 60. */
  waitMinutes?: number;
  /** The folder that records what was sent. Default: `.decision-tracer-export` beside each trace file. */
  state?: string;
  signal?: AbortSignal;
  /** Called after each request, with how many of the runs to look at have been read. */
  onProgress?: (done: number, total: number) => void;
}

export interface ExportResult extends Delivered {
  endpoint: string;
  already_sent: number;
  /** Runs that are held back, wholly or in part, because they have not ended. */
  under_way: number;
  /** Of the runs read for sending, those placed at their file's time because they have none. */
  without_times: number;
  /** Why the export stopped early. The next one goes on from there. */
  failure: { code: string; problem: string; fix: string } | null;
}

type Counts = Pick<ExportResult, "already_sent" | "under_way" | "without_times">;

interface Job extends ExportOptions {
  config: Settings;
  report: OnProblem;
  outbox: Outbox;
  counts: Counts;
  progress: { done: number; total: number };
}

/** Sends the runs that an OTLP back end does not have yet. Bad input throws; a back end's failure is in the result. */
export async function exportRuns(options: ExportOptions = {}): Promise<ExportResult> {
  const config = loadSettings(options);
  const to = destinationOf(options.endpoint, options.env ?? process.env);
  const send = sender(to, await loadCodec(to.resource), options.signal);
  const progress = { done: 0, total: 0 };
  const outbox = new Outbox(send, () => options.onProgress?.(progress.done, progress.total));
  const counts: Counts = { already_sent: 0, under_way: 0, without_times: 0 };
  const { report, flush } = problemSink(options.onProblem);
  const paths = options.traces?.length ? options.traces : existingTraces(config.tracing.trace_file, { rotated: true });
  const wholeOf = !options.traces?.length && options.run === undefined ? config.tracing.trace_file : undefined;
  let failure: ExportResult["failure"] = null;
  let index: RunIndex | undefined;
  let ledgers: Ledgers | undefined;
  try {
    index = await indexRuns(paths, report);
    ledgers = new Ledgers(index.inputs, { destinationId: to.id, state: options.state, wholeOf });
    await sendNew(index, ledgers, { ...options, config, report, outbox, counts, progress });
  } catch (error) {
    const own = DecisionTracerError.find(error);
    // A scheduled export may well come before the first run.
    const isEmpty = own?.code === "no_runs" && !index && wholeOf !== undefined;
    if (options.signal?.aborted) failure = { code: "aborted", problem: "The export was stopped.", fix: GO_ON };
    else if (own?.kind === "run") failure = { code: own.code, problem: own.problem, fix: own.fix };
    else if (!isEmpty) throw error;
    if (own?.code === UNREACHABLE) outbox.takeBackRecent();
  } finally {
    flush();
    ledgers?.close();
    await index?.close();
  }
  return { endpoint: shownUrl(to.url), ...outbox.delivered, ...counts, failure };
}

const GO_ON = "Export again: it goes on from here.";

async function sendNew(index: RunIndex, ledgers: Ledgers, job: Job): Promise<void> {
  const { config, outbox, counts, progress, waitMinutes = 60 } = job;
  const entryOf = (id: string, first: number): Entry => {
    const entry = ledgers.at(first).get(id);
    return job.again ? null : entry;
  };
  const rows = chooseRuns(index.table, job.run).filter((row) =>
    [...index.table.runs([row])].some(({ id, first, last }) => {
      const entry = entryOf(id, first);
      const isSent = entry !== null && entry !== "refused" && entry.extent === last - first && !entry.waiting;
      if (isSent) counts.already_sent++;
      return !isSent;
    }),
  );
  ledgers.prune();
  progress.total = rows.length;
  const redactor = redactorOf({ settings: config });

  for await (const { run, indexed } of runsIn(index, job.run, job.report, () => [rows])) {
    job.signal?.throwIfAborted();
    const before = entryOf(indexed.id, indexed.first);
    const time = lastActivity(run) ?? statSync(run.file as string).mtimeMs / 1000;
    // A message log's run is written once, whole.
    const quiet = run.source === "messages" || waitMinutes === 0 || Date.now() / 1000 - time >= waitMinutes * 60;
    const plan = planRun(run, indexed.last - indexed.first, before === "refused" ? null : before, quiet);
    if (!plan || plan.sent.waiting) counts.under_way++;
    else if (plan.spans.size === 0) counts.already_sent++;
    if (plan) {
      if (plan.spans.size > 0 && run.started_at === null) counts.without_times++;
      const price = await loadPricer(run, { settings: config });
      const wanted = (step: number): boolean => plan.spans.has(step);
      const spans = spansOf(redactRun(run, { redactor }), { wanted, fallbackTime: time, price });
      await outbox.add({ id: indexed.id, ledger: ledgers.at(indexed.first), before, sent: plan.sent }, spans);
    }
    progress.done++;
  }
  await outbox.flush();
}
