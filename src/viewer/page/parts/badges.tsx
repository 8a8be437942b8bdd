import type { VNode } from "preact";
import { escapeLine } from "../../../analysis/wording/escape.js";
import type { Alteration, RunStatus } from "../../../trace/events.js";
import type { Entry } from "../library.js";
import { Icon } from "./icon.js";

export type Tone = "good" | "warn" | "bad" | "quiet";

const STATUSES: Record<RunStatus, [label: string, tone: Tone]> = {
  ok: ["ended", "quiet"],
  error: ["error", "bad"],
  step_limit: ["step limit", "bad"],
  aborted: ["aborted", "bad"],
  paused: ["paused", "warn"],
  unfinished: ["unfinished", "warn"],
};
const BASES = {
  stated: "The model's own account, which may not be what moved it",
  observed: "Read from the trace",
  tested: "Found by experiment",
};
const ALTERATIONS = {
  redacted: "secrets redacted",
  marker: "values replaced",
  omitted: "not recorded",
  missing: "missing from the trace",
};

/** Passed or failed where a reward says so. Otherwise only how it ended, which says nothing of the answer. */
export function outcomeOf({ status, passed }: Pick<Entry, "status" | "passed">): [label: string, tone: Tone] {
  if (status !== "ok" || passed === null) return STATUSES[status];
  return passed ? ["passed", "good"] : ["failed", "bad"];
}

export function Outcome({ of }: { of: Pick<Entry, "status" | "passed"> }): VNode {
  const [label, tone] = outcomeOf(of);
  return (
    <span class={`badge ${tone}`}>
      {tone !== "quiet" && <Icon name={tone} />}
      {label}
    </span>
  );
}

export function Basis({ kind }: { kind: keyof typeof BASES }): VNode {
  return (
    <span class={`badge ${kind}`} title={BASES[kind]}>
      {kind}
    </span>
  );
}

export function Altered({ kinds }: { kinds: (Alteration | "missing")[] }): VNode {
  return (
    <>
      {kinds.map((kind) => (
        <span key={kind} class="badge warn">
          {ALTERATIONS[kind]}
        </span>
      ))}
    </>
  );
}

export function Model({ of }: { of: { model: string | null; scripted: boolean } }): VNode {
  return (
    <span class="model">
      <span class="clip">{escapeLine(of.model ?? "model unknown")}</span>
      {of.scripted && (
        <span class="badge quiet" title="A few rules, not a real model">
          scripted
        </span>
      )}
    </span>
  );
}
