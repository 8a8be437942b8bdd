import { placeText, rateText, reasonText, roleText, spentText } from "../analysis/wording/finding-text.js";
import { shortId } from "../analysis/wording/units.js";
import type { Finding, FoundCause } from "../trace/finding.js";
import { modelText } from "./story/format-chain.js";
import { Lines } from "./story/lines.js";
import { addError } from "./story/steps.js";
import { PLAIN, type Terminal } from "./terminal.js";

const MAX_INSTEAD = 2;

export function formatWhy(finding: Finding, terminal: Terminal = PLAIN): string {
  const lines = new Lines(terminal);
  const { bold, dim, yellow } = lines.palette;
  const { causes, verdict } = finding;
  lines.line("", `Why step ${finding.step} of run ${shortId(finding.trace_id)} · ${modelText(finding)}`, bold);
  lines.field("Asked", `What brings ${finding.decision}?`);
  for (const [index, cause] of causes.entries()) {
    lines.blank();
    addCause(lines, cause, causes.length > 1 ? `Cause ${index + 1}` : "Cause");
  }
  lines.blank();
  if (causes.length === 0) lines.field("Verdict", verdict === "no_cause" ? "No cause found." : "Inconclusive.", bold);
  const reason = reasonText(finding);
  if (reason) lines.field(causes.length === 0 ? "" : "Note", reason);
  if (finding.stated_reason) lines.brief("Reason", `(stated) ${finding.stated_reason}`, 3);
  else lines.field("Reason", "none stated", dim);
  for (const note of finding.notes) lines.field("Note", note, yellow);
  if (finding.error && finding.error.code !== "aborted") addError(lines, finding.error);
  lines.field("Spent", spentText(finding), dim);
  return lines.toString();
}

function addCause(lines: Lines, { pieces, absent, instead, with: present, without }: FoundCause, label: string): void {
  const { bold, dim } = lines.palette;
  for (const [index, piece] of pieces.entries()) {
    lines.brief(index === 0 ? label : "and", `(tested) "${piece.text}"`, 6, bold);
    lines.field("", `in ${placeText(piece)}${roleText(piece)}`, dim);
    if (piece.origin)
      lines.brief("", `(observed) They resemble ${placeText(piece.origin)}: "${piece.origin.text}"`, 3, dim);
  }
  lines.field("With", `it came ${rateText(present)}${absent.length > 0 ? ", with the other causes taken out" : ""}`);
  lines.field("Without", `it came ${rateText(without)}${pieces.length > 1 ? ", with any one of these taken out" : ""}`);
  for (const [index, { action, count }] of instead.slice(0, MAX_INSTEAD).entries()) {
    lines.brief(index === 0 ? "Instead" : "", `${count}× ${action}`, 2);
  }
}
