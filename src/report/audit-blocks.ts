import { basename } from "node:path";
import { STATUSES } from "../analysis/audit/tally.js";
import type { Audit, AuditCheck, AuditFinding, CheckStatus } from "../analysis/audit/types.js";
import { count, shortId } from "../analysis/wording/units.js";
import type { Block, Tone } from "./document/blocks.js";

const TONES: Record<CheckStatus, Tone> = { pass: "good", warn: "warning", fail: "bad", not_checked: "quiet" };

export function verdictBlock({ checks, runs }: Audit): Block {
  const named = (status: CheckStatus): string =>
    checks.flatMap((check) => (check.status === status ? check.id : [])).join(", ");
  const [failed, warned] = [named("fail"), named("warn")];
  const verdict = failed ? `fails ${failed}` : "fails no item";
  const unchecked = checks.filter(({ status }) => status === "not_checked").length;
  const gap = unchecked > 0 ? ` Not checked: ${unchecked} of ${checks.length} items.` : "";
  return {
    text: `The audit of ${count(runs.length, "run")} ${verdict}${warned && `, and warns of ${warned}`}.${gap}`,
    tone: failed ? "bad" : warned ? "warning" : "good",
  };
}

/** The checklist, then up to `most` findings for each item. */
export function checklistBlocks({ checks, runs }: Audit, most: number): Block[] {
  const many = runs.length > 1;
  const table: Block = {
    columns: [
      { title: "Item" },
      { title: "Status" },
      ...(many ? [{ title: "Runs", min: 16 }] : []),
      { title: "Question", min: 20, drop: 1 },
    ],
    rows: checks.map((check) => [check.id, check.status, ...(many ? [countsText(check)] : []), check.question]),
    tones: checks.map(({ status }) => TONES[status]),
  };
  const details = checks.flatMap(({ id, status, findings }): Block[] => {
    if (findings.length === 0) return [];
    const more = findings.length > most ? [`and ${count(findings.length - most)} more; --json has all`] : [];
    return [
      { heading: `${id}: ${status}`, level: 3 },
      { items: [...findings.slice(0, most).map((finding) => findingText(finding, many)), ...more] },
    ];
  });
  const unchecked = checks.flatMap(({ id, not_checked }) =>
    not_checked.length > 0 ? `${id}: ${not_checked.slice(0, 3).join(" ")}` : [],
  );
  return [
    table,
    ...details,
    ...(unchecked.length > 0 ? [{ heading: "Not checked", level: 3 as const }, { items: unchecked }] : []),
  ];
}

export function auditBlocks(audit: Audit): Block[] {
  return [
    verdictBlock(audit),
    ...checklistBlocks(audit, 5),
    { text: "Keep this digest elsewhere. Later, audit --digest shows whether anything was cut off:" },
    { code: audit.digest },
  ];
}

function countsText({ counts }: AuditCheck): string {
  return STATUSES.flatMap((status) => (counts[status] > 0 ? `${count(counts[status])} ${status}` : [])).join(", ");
}

function findingText({ trace_id, step, file, line, text }: AuditFinding, namesRun: boolean): string {
  const place = [
    namesRun && trace_id && `run ${shortId(trace_id)}`,
    step !== undefined && `step ${step}`,
    file && `${basename(file)}${line ? ` line ${line}` : ""}`,
  ]
    .filter(Boolean)
    .join(", ");
  return place ? `${place}: ${text}` : text;
}
