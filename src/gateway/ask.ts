import { setTimeout as sleep } from "node:timers/promises";
import type { DecisionTracerError } from "../errors/decision-tracer-error.js";
import type { ChatRequest } from "../trace/chat.js";
import { readApiKey } from "./api-key.js";
import { endpoints } from "./endpoints.js";
import { type FailureCode, failure } from "./failure/failure.js";
import { exchange } from "./http/exchange.js";
import { listModels, nearestIds } from "./list-models.js";
import type { Delta, GatewayReply } from "./reply/reply-builder.js";
import { ReplyReader } from "./reply/reply-reader.js";
import { askedDelayMs, retryDelayMs } from "./retry.js";
import type { Target } from "./target.js";

export interface AskOptions {
  /** Default: the value of the model's `api_key_env`. Null sends none. */
  apiKey?: string | null;
  signal?: AbortSignal | undefined;
  /** Text and reasoning as they arrive. Once it has been called, the request is not tried again. */
  onDelta?: ((delta: Delta) => void) | undefined;
  /** Attempt number `attempt` failed, and the next follows after `delayMs`. */
  onRetry?(retry: { attempt: number; delayMs: number; error: DecisionTracerError }): void;
  /** The call is about to throw, and this much of a reply had arrived. */
  onPartialReply?(reply: GatewayReply): void;
}

const SUGGESTION_SECONDS = 2;

/**
 * Sends the request as it is, but for the model's id, and resolves with a whole reply whose tool calls are all valid.
 * Rejects with a diagnosed `DecisionTracerError`, or with the signal's reason.
 */
export async function ask(
  model: Target["model"],
  request: ChatRequest,
  options: AskOptions = {},
): Promise<GatewayReply> {
  const { apiKey = readApiKey(model), signal, onDelta, onRetry, onPartialReply } = options;
  const target = { model, apiKey, url: endpoints(model.base_url).chat };
  const body = JSON.stringify({ ...request, model: model.id });
  const retryUntil = performance.now() + model.timeout_seconds * 1000;
  for (let attempt = 1; ; attempt++) {
    const sinkFor = (status: number): ReplyReader => new ReplyReader({ target, status, onDelta });
    const { sink, broken, headers } = await exchange(target, { body, signal, sinkFor });
    const { reply, error } = sink ? sink.end(broken) : { reply: null, error: broken };
    if (error === null && !signal?.aborted) return reply;

    const askedMs = askedDelayMs(headers);
    const hasBegun = reply !== null && (reply.text !== "" || reply.reasoning !== null || reply.tool_calls.length > 0);
    const delayMs = error === null || hasBegun || signal?.aborted ? null : retryDelayMs(error, attempt, askedMs);
    if (error !== null && delayMs !== null && performance.now() + delayMs <= retryUntil) {
      onRetry?.({ attempt, delayMs, error });
      // A signal of its own, as Node warns of a leak where eleven calls listen on one.
      await sleep(delayMs, undefined, { signal: signal && AbortSignal.any([signal]) }).catch(() =>
        signal?.throwIfAborted(),
      );
      continue;
    }
    if (reply) onPartialReply?.(reply);
    if (error === null || signal?.aborted) throw signal?.reason;
    const notes = [
      attempt > 1 ? `Tried ${attempt} times.` : "",
      askedMs ? `It asks for a wait of ${Math.ceil(askedMs / 1000)} s.` : "",
      error.code === "unknown_model" ? await suggestIds(target, signal) : "",
    ];
    throw failure(error.code as FailureCode, [error.problem, ...notes].filter(Boolean).join(" "), error.fix);
  }
}

async function suggestIds(target: Target, signal: AbortSignal | undefined): Promise<string> {
  const model = { ...target.model, timeout_seconds: Math.min(SUGGESTION_SECONDS, target.model.timeout_seconds) };
  // The diagnosis stands without the list.
  return nearestIds(target, await listModels({ ...target, model }, signal).catch(() => []));
}
