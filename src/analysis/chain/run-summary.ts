import type { RunDetails, RunOutline } from "../../trace/outline.js";
import type { Harness, Run } from "../../trace/run.js";
import type { Pricer } from "../cost/pricer.js";
import { type Spending, totalsOf } from "../cost/totals.js";
import { toolSequence } from "../tool-sequence.js";
import { answerOf } from "./reasoning.js";
import type { RunSummary, RunTotals } from "./types.js";

export function runSummary(run: Run, price: Pricer): RunSummary {
  const { steps: _steps, messages: _messages, tools: _tools, findings: _findings, file: _file, ...facts } = run;
  return Object.assign(facts, runTotals(run, price), { final_output: answerOf(run), tool_sequence: toolSequence(run) });
}

/** The part of a summary that can be had without parsing the run. Many runs share a harness, so it stands apart. */
export interface ListedRun {
  facts: Omit<RunOutline, "steps"> & Omit<RunDetails, "harness"> & RunTotals;
  harness: Harness;
}

export function listedRun(run: RunOutline, details: RunDetails, price: Pricer): ListedRun {
  const { trace_id, task, model, scripted, status, started_at, ended_at } = run;
  const { harness, error, tags, task_id, trial, reward, lost_events } = details;
  const { total_steps, total_latency_ms, usage, cost_usd, model_calls, at_least } = runTotals(run, price);
  // biome-ignore format: a line for each kind of fact
  const facts = {
    trace_id, task, task_id, trial, reward, tags, model, scripted,
    started_at, ended_at, status, error, final_output: answerOf(details), lost_events,
    total_steps, total_latency_ms, usage, cost_usd, model_calls, at_least,
  };
  return { facts, harness };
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
