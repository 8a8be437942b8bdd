// What Node hands to the page.
import type { Audit } from "../../analysis/audit/types.js";
import type { RunSummary } from "../../analysis/chain/types.js";
import type { Comparison } from "../../analysis/compare/types.js";
import type { Json } from "../../trace/json.js";

/** Enough to list a run without unpacking it. */
export interface ListedRun
  extends Pick<
    RunSummary,
    | "trace_id"
    | "model"
    | "scripted"
    | "status"
    | "started_at"
    | "total_steps"
    | "total_latency_ms"
    | "usage"
    | "cost_usd"
    | "at_least"
    | "tool_sequence"
  > {
  /** The trace, as a command should name it. */
  file: string | null;
  failed_steps: number;
  has_cause: boolean;
  /** By place in the run's steps. The price table is too large for the page. */
  costs: (number | null)[];
  /** `unpackRun` gives the run back. */
  packed: Json;
}

export interface ViewData {
  /** The names of the files and folders that were read. */
  title: string;
  /** Oldest first. */
  runs: ListedRun[];
  /** Long texts and tool schemas, each once. */
  pool: Json[];
  comparison: Comparison;
  audit: Audit;
  /** Lines of the traces that could not be read. */
  unread: number;
}
