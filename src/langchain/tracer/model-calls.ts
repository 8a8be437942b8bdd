import type { BaseMessage } from "@langchain/core/messages";
import type { LLMResult } from "@langchain/core/outputs";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { ModelRequest } from "../../record/step-recorder.js";
import type { ChatMessage } from "../../trace/chat.js";
import { CALL_LINK, type CallObserver, type Linked } from "../call-link.js";
import { takeAnswers, takeObservation } from "./answers.js";
import { type Capture, nodeOf, type Start } from "./capture.js";
import { History } from "./chat-messages.js";
import { handedSettings, isScripted, type ModelExtra } from "./handed-request.js";
import { generationText, replyOf } from "./reply-of.js";
import { outcomeOf } from "./run-status.js";
import { lastUserText } from "./run-values.js";
import type { Span } from "./span-table.js";

/** Runs `work` so that a fault in it is counted as a lost event and never reaches the agent. */
export type Guard = (id: string, work: () => void) => void;

type Body = Pick<ModelRequest, "model" | "messages" | "tools" | "params" | "exact">;

/** `input` is a chat model's messages, or a text model's prompt. */
export function modelStart(
  capture: Capture,
  start: Start,
  input: BaseMessage[] | string,
  extra: ModelExtra | undefined,
  guard: Guard,
): void {
  const link = (extra?.options as Linked | undefined)?.[CALL_LINK];
  const span = capture.open(start, () => {
    const { model, tools, params } = handedSettings(extra, start.metadata);
    const midConversation = String(params.stop).includes("Observation");
    return { root: "llm", task: lastUserText(input), harness: { model, tools }, midConversation };
  });
  if (!span) return;
  const { scope } = span;
  const { privacy } = span.run.recorder;
  if (privacy.hasExclusions && holdsSummary(start, input)) privacy.retold();
  if (scope.steps.awaitsAnswers) {
    if (typeof input !== "string") takeAnswers(scope.steps, input);
    takeObservation(scope.steps, typeof input === "string" ? input : input.at(-1)?.content);
  }

  const begin = ({ model, messages, tools, params, exact }: Body): void => {
    span.begin = undefined;
    const scripted = isScripted(model, start.serialized);
    const branch = start.metadata?.langgraph_checkpoint_ns;
    span.model = scope.steps.modelStart({
      model,
      messages,
      tools,
      params,
      exact,
      scripted,
      node: nodeOf(start),
      branch,
    });
  };
  const beginAsHanded = (): void => {
    scope.history ??= new History();
    const messages: readonly ChatMessage[] =
      typeof input === "string" ? [{ role: "user", content: input }] : scope.history.convert(input);
    const { model, tools, params } = handedSettings(extra, start.metadata);
    begin({ model, messages, tools, params, exact: false });
  };
  if (!link) {
    beginAsHanded();
    return;
  }

  span.begin = beginAsHanded;
  watch(link.observers, capture, {
    request: ({ model = null, messages, tools, ...params }) =>
      guard(span.id, () => begin({ model, messages, tools, params, exact: true })),
    retry: (retry) => guard(span.id, () => span.model && scope.steps.modelRetry(span.model, retry)),
    partialReply: (reply) => {
      span.partialReply = reply;
    },
  });
}

export function modelEnd(capture: Capture, span: Span, result: LLMResult): void {
  const reply = replyOf(result);
  if (!reply) {
    const fix = "Use buildLlm for this model, which reports what the server sent in its place.";
    modelError(
      capture,
      span,
      new DecisionTracerError({ code: "no_choices", problem: "The model gave no reply.", fix }),
    );
    return;
  }
  // A replayed reply has used no tokens. From a server, zeros would mean that they were not counted.
  reply.usage ??= span.partialReply?.usage ?? null;
  span.begin?.();
  const { steps } = span.scope;
  if (span.model) steps.modelEnd(span.model, reply, result.generations[0]?.slice(1).map(generationText));
  capture.close(span, span.isRoot ? { output: reply.text, ...outcomeOf(steps, reply.text) } : { status: "ok" });
}

export function modelError(capture: Capture, span: Span, error: unknown): void {
  span.begin?.();
  if (span.model) span.scope.steps.modelError(span.model, error, span.partialReply);
  capture.fail(span, error);
}

/** LangChain's summarizer puts a thread's earlier results and replies into user messages, its own and the agent's. */
function holdsSummary({ metadata }: Start, input: BaseMessage[] | string): boolean {
  const isSummary = (labels: Record<string, unknown> | undefined): boolean => labels?.lc_source === "summarization";
  return (
    isSummary(metadata) || (typeof input !== "string" && input.some((message) => isSummary(message.additional_kwargs)))
  );
}

const promptsSeen = new WeakMap<object, Map<object, number>>();

/** The prompts of a batch share one link and start in order, so a table's nth start is prompt n. */
function watch(observers: CallObserver[][], { spans }: Capture, observer: CallObserver): void {
  const seen = promptsSeen.get(observers) ?? new Map<object, number>();
  const index = seen.get(spans) ?? 0;
  promptsSeen.set(observers, seen.set(spans, index + 1));
  observers[index] = [...(observers[index] ?? []), observer];
}
