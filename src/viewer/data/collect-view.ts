import { basename, resolve } from "node:path";
import { narrowAudit } from "../../analysis/audit/tally.js";
import type { Audit, AuditFinding } from "../../analysis/audit/types.js";
import { compareRuns } from "../../analysis/compare/compare-runs.js";
import { loadPricer } from "../../analysis/cost/pricer.js";
import { redactorOf } from "../../analysis/redact-run.js";
import { matchesFilter, type RunFilter } from "../../analysis/run-filter.js";
import { count } from "../../analysis/wording/units.js";
import { type AuditMemory, type AuditOptions, auditAgain } from "../../audit/audit-traces.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { problemSink } from "../../read/problems.js";
import { loadSettings } from "../../settings/load-settings.js";
import type { Redactor } from "../../trace/redaction/redactor.js";
import type { Run } from "../../trace/run.js";
import { listRun } from "./list-run.js";
import { Pool } from "./pool.js";
import { runCleaner } from "./safe-run.js";
import type { ListedRun, ViewData } from "./types.js";

export interface ViewOptions extends Omit<AuditOptions, "onRun" | "digest">, RunFilter {
  /** Only the last so many runs. */
  limit?: number;
}

interface Shown {
  run: Run;
  listed: ListedRun;
}

/** What one view leaves to the next of the same files, so that only new and changed runs are worked on. */
export interface ViewMemory extends AuditMemory {
  shown: Map<string, Shown>;
  pool: Pool;
}

const MAX_RUNS = 20_000;
const MAX_CHARACTERS = 200_000_000;

export function newViewMemory(): ViewMemory {
  return { runs: new Map(), searched: new Map(), shown: new Map(), pool: new Pool() };
}

/** Reads, audits, redacts, prices and packs the chosen runs. `nameOf` says how the page may name a trace file. */
export async function collectView(
  paths: string[],
  options: ViewOptions,
  { nameOf = basename, memory = newViewMemory() }: { nameOf?: (file: string) => string; memory?: ViewMemory } = {},
): Promise<ViewData> {
  const { limit = Number.POSITIVE_INFINITY } = options;
  const settings = loadSettings(options);
  const { report, flush } = problemSink(options.onProblem);
  const { shown: before, pool } = memory;
  const wasFull = before.size === limit;
  const read = new Map<string, Run>();
  let unread = 0;
  const hooks: AuditOptions = {
    onProblem(problem) {
      unread++;
      report(problem);
    },
    onRun(run) {
      if (!matchesFilter(run, options)) return void before.delete(run.trace_id);
      if (read.set(run.trace_id, run).size > limit) {
        const [oldest = ""] = read.keys();
        read.delete(oldest);
        before.delete(oldest);
      }
      if (read.size > MAX_RUNS) throw tooLarge(`${count(MAX_RUNS)} runs`);
    },
  };
  const audit = await auditAgain(paths, { ...options, ...hooks, config: settings }, memory).finally(flush);
  const ids = [...memory.runs.keys()].filter((id) => read.has(id) || before.has(id)).slice(-limit);
  // A run has left, and the older one that takes its place was not kept.
  if (wasFull && ids.length < limit)
    return collectView(paths, options, { nameOf, memory: Object.assign(memory, newViewMemory()) });
  if (ids.length > MAX_RUNS) throw tooLarge(`${count(MAX_RUNS)} runs`);

  const redactor = redactorOf({ settings });
  const clean = runCleaner(redactor);
  async function show(run: Run): Promise<Shown> {
    const price = await loadPricer(run, { settings });
    return { run, listed: { ...listRun(run, price, pool), file: run.file && nameOf(run.file) } };
  }
  const shown = new Map<string, Shown>();
  for (const id of ids) {
    const given = read.get(id);
    shown.set(id, given ? await show(clean(given)) : (before.get(id) as Shown));
    if (pool.size > MAX_CHARACTERS) throw tooLarge(`${count(MAX_CHARACTERS)} characters`);
  }
  memory.shown = shown;
  const oldestFirst = [...shown.values()].sort((a, b) => (a.run.started_at ?? -1) - (b.run.started_at ?? -1));
  const runs = oldestFirst.map(({ run }) => run);
  return {
    title: paths.map((path) => basename(resolve(path))).join(", "),
    runs: oldestFirst.map(({ listed }) => listed),
    pool: [...pool.values],
    comparison: await compareRuns(runs, { settings }),
    // A run too damaged to be read is shown by its findings alone.
    audit: safeAudit(
      narrowAudit(audit, (id) => shown.has(id) || !memory.runs.has(id)),
      redactor,
    ),
    unread,
  };
}

/** Files are known by their names alone, and findings quote no secret. */
function safeAudit(audit: Audit, redactor: Redactor): Audit {
  const named = ({ file, text, ...rest }: AuditFinding): AuditFinding => ({
    ...rest,
    file: file && basename(file),
    text: redactor.text(file ? text.replaceAll(file, () => basename(file)) : text),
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
