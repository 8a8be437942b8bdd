import { CHECK_IDS, CHECKLIST, type CheckId, type CheckLevel } from "../../settings/checklist.js";
import type { Audit, AuditCheck, AuditFinding, CheckStatus, Outcome } from "./types.js";

export type Levels = Partial<Record<CheckId, CheckLevel>>;
export type RunOutcomes = Partial<Record<CheckId, Outcome>>;

const WORST_FIRST: CheckStatus[] = ["fail", "warn", "not_checked", "pass"];

/** Turns what the items found into statuses. `loose` are findings that belong to no one run. */
export function tallyAudit(
  outcomes: Map<string, RunOutcomes>,
  levels: Levels,
  loose: Partial<Record<CheckId, AuditFinding[]>> = {},
): Pick<Audit, "ok" | "checks" | "runs"> {
  const runs = [...outcomes.keys()].map((trace_id) => ({ trace_id, checks: {} as Record<CheckId, CheckStatus> }));
  const checks = CHECK_IDS.map((id): AuditCheck => {
    const level = levels[id] ?? CHECKLIST[id].level;
    const flagged = level === "off" ? "not_checked" : level;
    const counts = { pass: 0, warn: 0, fail: 0, not_checked: 0 };
    const findings = level === "off" ? [] : [...(loose[id] ?? [])];
    const reasons = new Set<string>();
    for (const { trace_id, checks: own } of runs) {
      const { flags, unchecked } =
        level === "off"
          ? { flags: [], unchecked: "The settings turn it off." }
          : (outcomes.get(trace_id)?.[id] ?? UNREAD);
      own[id] = flags.length > 0 ? flagged : unchecked ? "not_checked" : "pass";
      counts[own[id]]++;
      if (unchecked && flags.length === 0) reasons.add(unchecked);
      for (const flag of flags) findings.push({ trace_id, ...flag });
    }
    const status = findings.length > 0 ? flagged : (WORST_FIRST.find((each) => counts[each] > 0) ?? "not_checked");
    return { id, question: CHECKLIST[id].question, status, counts, findings, not_checked: [...reasons] };
  });
  return { ok: checks.every(({ status }) => status !== "fail"), checks, runs };
}

const UNREAD: Outcome = { flags: [], unchecked: "It needs the run's lines, whole, from its file." };
