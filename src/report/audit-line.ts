import { checkRun } from "../analysis/audit/check-run.js";
import { STATUSES, tallyAudit } from "../analysis/audit/tally.js";
import { commandLine } from "../analysis/wording/shell.js";
import type { Settings } from "../settings/settings.js";
import type { Run } from "../trace/run.js";

/** The items that the runs show by themselves, in a line. The rest need the file, which can be large. */
export function auditLine(runs: Run[], { audit, tracing }: Settings, args: string[] = []): string {
  const { checks } = tallyAudit(new Map(runs.map((run) => [run.trace_id, checkRun(run)])), audit.levels);
  const parts = STATUSES.flatMap((status) => {
    const ids = checks.filter((check) => check.status === status).map(({ id }) => id);
    const names = status === "fail" || status === "warn" ? ` (${ids.join(", ")})` : "";
    return ids.length > 0 ? `${ids.length} ${status.replace("_", " ")}${names}` : [];
  });
  const more = tracing.enabled ? ` For the whole checklist: ${commandLine("audit", ...args)}` : "";
  return `Audit: ${parts.join(", ")}.${more}`;
}
