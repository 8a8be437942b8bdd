import { textOf } from "../../analysis/chain/excerpt.js";
import type { DecisionChain, RunSummary } from "../../analysis/chain/types.js";
import { count, dateTime, dollars, duration, shortId, tokens } from "../../analysis/wording/units.js";
import type { RunStatus } from "../../trace/events.js";
import { type Palette, PLAIN, type Terminal } from "../terminal.js";
import { Lines } from "./lines.js";
import { addDecision, addError, addHeading, addToolCall } from "./steps.js";

/** A decision chain as a short story. Plain and unwrapped unless a terminal is given. */
export function formatChain(chain: DecisionChain, terminal: Terminal = PLAIN): string {
  const lines = new Lines(terminal);
  const { bold, yellow, dim } = lines.palette;
  const started = chain.started_at === null ? [] : [dateTime(chain.started_at)];
  lines.line("", [`Run ${shortId(chain.trace_id)}`, modelText(chain), ...started].join(" · "), bold);
  lines.brief("Task", chain.task ?? "unknown", 6);
  if (chain.replay_of)
    lines.field("Replays", `run ${shortId(chain.replay_of.trace_id)}, live from its step ${chain.replay_of.step}`);
  if (chain.resume)
    lines.field(
      "Resumes",
      chain.resumes ? `run ${shortId(chain.resumes)}` : "a paused run that is not in these traces",
    );
  if (chain.excluded.length > 0)
    lines.field("Omits", chain.excluded.map((name) => `include_${name} = false`).join(", "), dim);
  for (const { text } of chain.notes) lines.field("Note", text, yellow);

  const depths = [0];
  const last = chain.steps.findLast(({ inside_step }) => inside_step === null);
  for (const step of chain.steps) {
    const depth = step.inside_step === null ? 0 : (depths[step.inside_step] ?? 0) + 1;
    depths[step.step] = depth;
    if (step.type === "llm_decision") lines.blank();
    addHeading(lines, step, { depth, runModel: chain.model });
    if (step.type === "tool_call") addToolCall(lines, step);
    else addDecision(lines, step, { isAnswer: step === last && isSameText(step.said, chain.final_output) });
  }

  lines.indent = "";
  lines.blank();
  if (chain.final_output) lines.field("Answer", chain.final_output);
  if (chain.error && chain.error.message !== last?.error?.message) addError(lines, chain.error);
  for (const value of chain.interrupts) lines.brief("Asks", textOf(value), 6, yellow);
  lines.field("Status", totalsText(chain), statusPaint(chain.status, lines.palette));
  return lines.toString();
}

export function modelText({ model, scripted }: Pick<RunSummary, "model" | "scripted">): string {
  return `${model ?? "model unknown"}${scripted ? " (a scripted model)" : ""}`;
}

export function totalsText({ status, total_steps, total_latency_ms, usage, cost_usd, at_least }: RunSummary): string {
  const part = (known: string | null | undefined, what: string): string =>
    known ? `at least ${known}` : `${what} unknown`;
  return [
    status,
    count(total_steps, "step"),
    total_latency_ms === null ? "time unknown" : duration(total_latency_ms),
    usage ? tokens(usage) : part(at_least?.usage && tokens(at_least.usage), "tokens"),
    cost_usd === null ? part(at_least?.cost_usd ? dollars(at_least.cost_usd) : null, "cost") : dollars(cost_usd),
  ].join(" · ");
}

export function statusPaint(status: RunStatus, { green, yellow, red }: Palette): (text: string) => string {
  return status === "ok" ? green : status === "paused" || status === "unfinished" ? yellow : red;
}

/** `excerpt` is on one line, and may be cut. */
function isSameText(excerpt: string, whole: string | null): boolean {
  return whole?.replace(/\s+/g, " ").includes(excerpt.replace(/…$/, "").trim()) === true;
}
