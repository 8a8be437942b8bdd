import type { Run } from "../../trace/run.js";
import type { Pricer } from "../cost/pricer.js";
import { totalsOf } from "../cost/totals.js";
import { toolSequence } from "../tool-sequence.js";
import type { RunSummary } from "./types.js";

export function runSummary(run: Run, price: Pricer): RunSummary {
  const { steps, messages: _messages, tools: _tools, findings: _findings, file: _file, ...facts } = run;
  const { started_at, ended_at } = run;
  const calls = steps.filter((step) => step.type === "llm_decision");
  return {
    ...facts,
    total_steps: steps.length,
    total_latency_ms: started_at === null || ended_at === null ? null : Math.round((ended_at - started_at) * 1000),
    ...totalsOf(calls.map((step) => ({ usage: step.reply?.usage ?? null, cost_usd: price(step) }))),
    tool_sequence: toolSequence(run),
  };
}
