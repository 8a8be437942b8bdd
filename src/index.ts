export type { Audit, AuditCheck, AuditFinding } from "./analysis/audit/types.js";
export type {
  ChainDecision,
  ChainStep,
  ChainToolCall,
  DecisionChain,
  RunSummary,
  WholeStep,
} from "./analysis/chain/types.js";
export { type CompareOptions, compareRuns } from "./analysis/compare/compare-runs.js";
export type { Comparison } from "./analysis/compare/types.js";
export type { Evidence } from "./analysis/evidence/source.js";
export { type ExplainOptions, explainRun, explainStep, summarizeRun } from "./analysis/explain-run.js";
export { matchesFilter, type RunFilter } from "./analysis/run-filter.js";
export { toolSequence } from "./analysis/tool-sequence.js";
export { type AuditOptions, auditTraces } from "./audit/audit-traces.js";
export { DecisionTracerError } from "./errors/decision-tracer-error.js";
export type { Edits } from "./experiment/edits.js";
export type { Estimate, ExperimentOptions } from "./experiment/sampling/sampler.js";
export { type SwapOptions, type SwapResult, swapModels } from "./experiment/swap.js";
export { type WhatifOptions, type WhatifResult, whatif } from "./experiment/whatif.js";
export { type WhyOptions, why } from "./experiment/why.js";
export type { DoctorCheck } from "./gateway/doctor/check.js";
export { type DoctorOptions, type DoctorReport, doctor } from "./gateway/doctor/doctor.js";
export { DecisionTracer, type TraceEvent, type TracingOptions } from "./handler.js";
export { type AgentOptions, buildAgent, REASON_INSTRUCTION } from "./langchain/agent/build-agent.js";
export { type MatrixOptions, type MatrixResult, runMatrix } from "./langchain/agent/run-matrix.js";
export { type RunTaskOptions, runTask } from "./langchain/agent/run-task.js";
export type { AgentContext, AgentFactory } from "./langchain/agent/task-agent.js";
export { createFileTools, type FileToolsOptions } from "./langchain/file-tools/create-file-tools.js";
export { type BuildLlmOptions, buildLlm } from "./langchain/model/build-llm.js";
export type { ChatGateway } from "./langchain/model/chat-gateway.js";
export type { ReplayDifference, ReplayResult } from "./langchain/replay/types.js";
export { loadRun, loadRuns, type ReadOptions, type ReadProblem, readRuns } from "./read/read-runs.js";
export { formatAuditReport } from "./report/audit-report.js";
export { formatReplay } from "./report/format-replay.js";
export { formatWhatif } from "./report/format-whatif.js";
export { formatWhy } from "./report/format-why.js";
export { toJunit } from "./report/junit.js";
export { formatChain } from "./report/story/format-chain.js";
export { formatStep } from "./report/story/format-step.js";
export { type InitResult, initProject } from "./settings/init-project.js";
export { generateKeyPair, type KeyPairFiles } from "./settings/keys.js";
export { loadSettings } from "./settings/load-settings.js";
export { resolveModel } from "./settings/resolve-model.js";
export type { Settings } from "./settings/settings.js";
export { type ReplayOptions, replay } from "./testing/replay.js";
export type { ChatMessage, ChatRequest, Usage } from "./trace/chat.js";
export type { Finding } from "./trace/finding.js";
export { createRedactor, type Redactor, type RedactorOptions } from "./trace/redaction/redactor.js";
export { requestOf } from "./trace/request.js";
export type { DecisionStep, Run, Step, ToolStep } from "./trace/run.js";
