import { basename, resolve } from "node:path";
import { hasFailed } from "../../analysis/audit/items/tool-failure.js";
import type { Audit, AuditFinding } from "../../analysis/audit/types.js";
import { testedSteps } from "../../analysis/chain/reasoning.js";
import { runSummary } from "../../analysis/chain/run-summary.js";
import { compareRuns } from "../../analysis/compare/compare-runs.js";
import { loadPricer, type Pricer } from "../../analysis/cost/pricer.js";
import { matchesFilter, type RunFilter } from "../../analysis/run-filter.js";
import { count } from "../../analysis/wording/units.js";
import { type AuditOptions, auditTraces } from "../../audit/audit-traces.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { problemSink } from "../../read/problems.js";
import { knownKeys } from "../../settings/known-keys.js";
import { loadSettings } from "../../settings/load-settings.js";
import { createRedactor, type Redactor } from "../../trace/redaction/redactor.js";
import type { Run } from "../../trace/run.js";
import { narrowAudit } from "./narrow-audit.js";
import { packRun, shorten } from "./packed-run.js";
import { Pool } from "./pool.js";
import { runCleaner } from "./safe-run.js";
import type { ListedRun, ViewData } from "./types.js";

export interface ViewOptions extends Omit<AuditOptions, "onRun" | "digest">, RunFilter {
  /** Only the last so many runs. */
  limit?: number;
}

const MAX_RUNS = 20_000;
const MAX_CHARACTERS = 200_000_000;

/** Reads, audits, redacts, prices and packs the chosen runs. `nameOf` says how the page may name a trace file. */
export async function collectView(
  paths: string[],
  options: ViewOptions,
  nameOf: (file: string) => string = basename,
): Promise<ViewData> {
  const settings = loadSettings(options);
  const { report, flush } = problemSink(options.onProblem);
  const [leftOut, files] = [new Set<string>(), new Set<string>()];
  const chosen: Run[] = [];
  let unread = 0;
  const audit = await auditTraces(paths, {
    ...options,
    config: settings,
    onProblem(problem) {
      unread++;
      report(problem);
    },
    onRun(run) {
      if (run.file) files.add(run.file);
      if (!matchesFilter(run, options)) leftOut.add(run.trace_id);
      else if (chosen.push(run) > (options.limit ?? Number.POSITIVE_INFINITY))
        leftOut.add((chosen.shift() as Run).trace_id);
      if (chosen.length > MAX_RUNS) throw tooLarge(`${count(MAX_RUNS)} runs`);
    },
  }).finally(flush);

  const redactor = createRedactor({ secrets: knownKeys() });
  const runs = chosen.sort((a, b) => (a.started_at ?? -1) - (b.started_at ?? -1)).map(runCleaner(redactor));
  const pool = new Pool();
  const listed: ListedRun[] = [];
  for (const run of runs) {
    listed.push({ ...listRun(run, await loadPricer(run, { settings }), pool), file: run.file && nameOf(run.file) });
    if (pool.size > MAX_CHARACTERS) throw tooLarge(`${count(MAX_CHARACTERS)} characters`);
  }
  return {
    title: paths.map((path) => basename(resolve(path))).join(", "),
    runs: listed,
    pool: pool.values,
    comparison: await compareRuns(runs, { settings }),
    audit: safeAudit(narrowAudit(audit, leftOut), [...files], redactor),
    unread,
  };
}

function listRun(run: Run, price: Pricer, pool: Pool): Omit<ListedRun, "file"> {
  const { trace_id, model, scripted, status, started_at, steps } = run;
  const { total_steps, total_latency_ms, usage, cost_usd, at_least, tool_sequence } = runSummary(run, price);
  return {
    ...{ trace_id, model, scripted, status, started_at },
    ...{ total_steps, total_latency_ms, usage, cost_usd, at_least, tool_sequence },
    failed_steps: steps.filter((step) => (step.type === "tool_call" ? hasFailed(step) : step.error)).length,
    has_cause: testedSteps(run).size > 0,
    costs: steps.map((step) => (step.type === "llm_decision" ? price(step) : null)),
    packed: packRun(shorten(run), pool),
  };
}

/** Files are known by their names alone, and findings quote no secret. */
function safeAudit(audit: Audit, files: string[], redactor: Redactor): Audit {
  const named = ({ file, text, ...rest }: AuditFinding): AuditFinding => ({
    ...rest,
    file: file && basename(file),
    text: (file ? [file, ...files] : []).reduce(
      (all, path) => all.replaceAll(path, () => basename(path)),
      redactor.text(text),
    ),
  });
  return { ...audit, checks: audit.checks.map((check) => ({ ...check, findings: check.findings.map(named) })) };
}

function tooLarge(limit: string): DecisionTracerError {
  return new DecisionTracerError({
    code: "view_too_large",
    problem: `One page holds at most ${limit}, and these traces have more.`,
    fix: "Choose fewer runs, with --limit, --since or another filter.",
  });
}
