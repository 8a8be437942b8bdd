// Recorded outcomes in the form that models and tools give them.
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { RecordedError } from "../../trace/events.js";
import { isRecord, parseJson } from "../../trace/json.js";
import type { DecisionStep, Run, ToolStep } from "../../trace/run.js";
import type { Answer } from "../model/stand-in.js";

/** The model calls of the agent itself, without those inside its tools. */
export function topDecisions({ steps }: Run): DecisionStep[] {
  return steps.filter((step) => step.type === "llm_decision").filter(({ inside_step }) => inside_step === null);
}

export function recordedAnswer({ reply, error }: DecisionStep): Answer {
  return error || !reply ? { error: recordedError(error) } : { reply: { ...reply, echo: {} } };
}

export function recordedError(error: RecordedError | null): Error {
  const { name = "Error", message = "The recording holds no result.", code, fix } = error ?? {};
  if (code !== undefined && fix !== undefined)
    return new DecisionTracerError({ code, problem: message, fix, kind: "run" });
  return Object.assign(new Error(message), { name }, code !== undefined && { code });
}

/** A tool's input as data. LangChain wraps a text action's input in an object at some point on its way. */
export function toolInput(input: unknown): unknown {
  const value = typeof input === "string" && input.startsWith("{") ? (parseJson(input) ?? input) : input;
  const isWrapped = isRecord(value) && Object.keys(value).length === 1 && typeof value.input === "string";
  return isWrapped ? toolInput(value.input) : value;
}

export function callText(tool: string, input: unknown): string {
  return `${tool} ${typeof input === "string" ? input : JSON.stringify(input)}`;
}

/** The documents that a retriever's output and artifact were made from. */
export function recordedDocuments({ output, artifact }: ToolStep): object[] {
  let at = 0;
  return (Array.isArray(artifact) ? artifact : []).filter(isRecord).map((entry) => {
    const { id, metadata = {}, length } = entry as Record<string, unknown>;
    const pageContent = (output ?? "").slice(at, at + Number(length));
    at += Number(length) + 2;
    return { id, metadata, pageContent };
  });
}
