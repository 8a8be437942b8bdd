// What `audit --json` prints. `docs/audit.md` is its reference.
import type { CheckId } from "../../settings/checklist.js";

export type CheckStatus = "pass" | "warn" | "fail" | "not_checked";

/** Something that speaks against a run. */
export interface Flag {
  text: string;
  /** The step that shows it, or the line where the fault is in the file. */
  step?: number;
  file?: string;
  line?: number;
}

/** What one item found in one run. No flags is a pass, unless `unchecked` says what the trace cannot show. */
export interface Outcome {
  flags: Flag[];
  unchecked?: string;
}

export interface AuditFinding extends Flag {
  /** Null for a fault of a file that belongs to no one run. */
  trace_id: string | null;
}

export interface AuditCheck {
  id: CheckId;
  question: string;
  /** The worst over the runs: `fail`, then `warn`, then `not_checked`. */
  status: CheckStatus;
  /** How many runs have each status. */
  counts: Record<CheckStatus, number>;
  findings: AuditFinding[];
  /** Why some runs could not be checked. */
  not_checked: string[];
}

export interface AuditedRun {
  trace_id: string;
  checks: Record<CheckId, CheckStatus>;
  /** The reason for each item that was not checked. */
  not_checked: Partial<Record<CheckId, string>>;
}

export interface Audit {
  /** False where any item fails. */
  ok: boolean;
  checks: AuditCheck[];
  runs: AuditedRun[];
  /** Stands for the files as they are now. Kept elsewhere, it later shows a cut-off tail. */
  digest: string;
  /** The id of the public key that signatures were checked against. */
  key_id: string | null;
}
