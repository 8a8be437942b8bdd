import { rateText, spentText } from "../analysis/wording/finding-text.js";
import { shortId } from "../analysis/wording/units.js";
import type { Arm, WhatifResult } from "../experiment/whatif.js";
import { Lines } from "./story/lines.js";
import { addError } from "./story/steps.js";
import { PLAIN, type Terminal } from "./terminal.js";

export function formatWhatif(result: WhatifResult, terminal: Terminal = PLAIN): string {
  const lines = new Lines(terminal);
  const { bold, dim, yellow } = lines.palette;
  const { before, after } = result;
  lines.line(
    "",
    `What if, at step ${result.step} of run ${shortId(result.trace_id)}${result.scripted ? " (a scripted model)" : ""}`,
    bold,
  );
  lines.field("Asked", `Does ${result.decision} still come?`);
  lines.blank();
  if (before) addArm(lines, "Before", before);
  else
    lines.brief(
      "Before",
      `The recorded run ${result.recorded}. Its model is not in the settings, so it was not asked again.`,
      4,
    );
  addArm(lines, "After", after);
  lines.blank();
  if (result.p_value !== null) lines.field("Verdict", verdictText(result, result.p_value), bold);
  for (const note of result.notes) lines.field("Note", note, yellow);
  if (result.error) {
    addError(lines, result.error);
    lines.field("", "The same command goes on from the samples it has.");
  }
  lines.field("Spent", spentText(result), dim);
  return lines.toString();
}

function addArm(lines: Lines, label: string, { model, rate, choices }: Arm): void {
  lines.field(label, `${rateText(rate)} on ${model}`);
  for (const { action, count } of choices) lines.brief("", `${count}× ${action}`, 2, lines.palette.dim);
}

function verdictText({ changed }: WhatifResult, p: number): string {
  const chance = p < 0.001 ? "p < 0.001" : `p = ${Number(p.toPrecision(2))}`;
  return changed
    ? `(tested) The change moves the decision (${chance}).`
    : `No change beyond chance (${chance}). A small effect needs more --samples.`;
}
