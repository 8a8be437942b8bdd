import { CHECK_IDS, CHECKLIST, type CheckId, type CheckLevel } from "../../settings/checklist.js";
import type { Audit, AuditCheck, AuditedRun, AuditFinding, CheckStatus, Outcome } from "./types.js";

export type RunOutcomes = Partial<Record<CheckId, Outcome>>;
type Tally = Pick<Audit, "ok" | "checks" | "runs">;

export const STATUSES: CheckStatus[] = ["fail", "warn", "pass", "not_checked"];
const UNREAD: Outcome = { flags: [], unchecked: "It needs the run's lines, whole, from its file." };
const OFF: Outcome = { flags: [], unchecked: "The settings turn it off." };

/** Turns what the items found into statuses. `loose` are findings that belong to no one run. */
export function tallyAudit(
  outcomes: Map<string, RunOutcomes>,
  levels: Partial<Record<CheckId, CheckLevel>>,
  loose: Partial<Record<CheckId, AuditFinding[]>> = {},
): Tally {
  const runs = [...outcomes.keys()].map((trace_id) => ({ trace_id, checks: {}, not_checked: {} }) as AuditedRun);
  const items = CHECK_IDS.map((id) => {
    const level = levels[id] ?? CHECKLIST[id].level;
    const status: CheckStatus = level === "off" ? "not_checked" : level;
    const findings = level === "off" ? [] : [...(loose[id] ?? [])];
    for (const { trace_id, checks, not_checked } of runs) {
      const { flags, unchecked } = level === "off" ? OFF : (outcomes.get(trace_id)?.[id] ?? UNREAD);
      checks[id] = flags.length > 0 ? status : unchecked ? "not_checked" : "pass";
      if (unchecked && flags.length === 0) not_checked[id] = unchecked;
      for (const flag of flags) findings.push({ trace_id, ...flag });
    }
    return { id, status, findings };
  });
  return totalled(runs, items);
}

/** The audit of just these runs. Faults of a whole file stay. */
export function narrowAudit(audit: Audit, keeps: (traceId: string) => boolean): Audit {
  const runs = audit.runs.filter(({ trace_id }) => keeps(trace_id));
  const items = audit.checks.map((check) => ({
    ...check,
    findings: check.findings.filter(({ trace_id }) => trace_id === null || keeps(trace_id)),
  }));
  return { ...audit, ...totalled(runs, items) };
}

/** Each item comes with the status that it has if there are findings. */
function totalled(runs: AuditedRun[], items: Pick<AuditCheck, "id" | "status" | "findings">[]): Tally {
  const checks = items.map(({ id, status, findings }): AuditCheck => {
    const counts = { pass: 0, warn: 0, fail: 0, not_checked: 0 };
    for (const run of runs) counts[run.checks[id]]++;
    const clean = counts.pass > 0 && counts.not_checked === 0 ? "pass" : "not_checked";
    const not_checked = [...new Set(runs.flatMap((run) => run.not_checked[id] ?? []))];
    const { question } = CHECKLIST[id];
    return { id, question, status: findings.length > 0 ? status : clean, counts, findings, not_checked };
  });
  return { ok: checks.every(({ status }) => status !== "fail"), checks, runs };
}
