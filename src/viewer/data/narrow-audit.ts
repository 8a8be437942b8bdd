import type { Audit, AuditCheck } from "../../analysis/audit/types.js";

/** The audit without the runs that were left out. Faults of a whole file stay. */
export function narrowAudit(audit: Audit, leftOut: ReadonlySet<string>): Audit {
  if (leftOut.size === 0) return audit;
  const runs = audit.runs.filter(({ trace_id }) => !leftOut.has(trace_id));
  const checks = audit.checks.map((check): AuditCheck => {
    const counts = { pass: 0, warn: 0, fail: 0, not_checked: 0 };
    for (const run of runs) counts[run.checks[check.id]]++;
    const findings = check.findings.filter(({ trace_id }) => trace_id === null || !leftOut.has(trace_id));
    const clean = counts.pass > 0 && counts.not_checked === 0 ? "pass" : "not_checked";
    const not_checked = counts.not_checked > 0 ? check.not_checked : [];
    return { ...check, status: findings.length > 0 ? check.status : clean, counts, findings, not_checked };
  });
  return { ...audit, ok: checks.every(({ status }) => status !== "fail"), checks, runs };
}
