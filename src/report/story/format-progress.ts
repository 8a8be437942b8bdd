import { readReply } from "../../analysis/chain/reasoning.js";
import { duration } from "../../analysis/wording/units.js";
import type { Step } from "../../trace/run.js";
import type { Terminal } from "../terminal.js";
import { Lines } from "./lines.js";
import { callText } from "./steps.js";

/** A step that has just ended, in a line or two. */
export function formatProgress(step: Step, terminal: Terminal): string {
  const lines = new Lines(terminal);
  const { dim, red } = lines.palette;
  const label = `${step.step}.`;
  const took = step.latency_ms === null ? "" : ` (${duration(step.latency_ms)})`;
  if (step.inside_step !== null) lines.indent = "  ";
  if (step.type === "tool_call") {
    const outcome = step.paused ? "paused" : (step.output ?? step.error?.message ?? "").slice(0, 2000);
    lines.brief(label, `${step.tool}${took}: ${outcome}`, 1, step.error ? red : dim);
  } else if (step.error) lines.brief(label, `the model call failed${took}`, 1, red);
  else {
    const { reason } = readReply(step);
    lines.brief(
      label,
      `${step.calls.length > 0 ? `chose ${step.calls.map(callText).join(", ")}` : "answered"}${took}`,
      2,
    );
    if (reason) lines.brief("", `(stated) ${reason.text}`, 2, dim);
  }
  return lines.toString();
}
