import type { RunOutline } from "../../trace/outline.js";
import type { Run } from "../../trace/run.js";
import type { Pricer } from "../cost/pricer.js";
import { type Spending, totalsOf } from "../cost/totals.js";
import { toolSequence } from "../tool-sequence.js";
import type { RunSummary, RunTotals } from "./types.js";

export function runSummary(run: Run, price: Pricer): RunSummary {
  const { steps: _steps, messages: _messages, tools: _tools, findings: _findings, file: _file, ...facts } = run;
  return Object.assign(facts, runTotals(run, price), { tool_sequence: toolSequence(run) });
}

export function runTotals({ steps, started_at, ended_at }: RunOutline, price: Pricer): RunTotals {
  const calls: Spending[] = [];
  for (const step of steps) {
    if (step.type === "llm_decision") calls.push({ usage: step.reply?.usage ?? null, cost_usd: price(step) });
  }
  const { usage, cost_usd, model_calls, at_least } = totalsOf(calls);
  const total_latency_ms = started_at === null || ended_at === null ? null : Math.round((ended_at - started_at) * 1000);
  return { total_steps: steps.length, total_latency_ms, usage, cost_usd, model_calls, at_least };
}
