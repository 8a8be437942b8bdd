// The line from `buildLlm`'s model to the tracer. Callbacks cannot carry the body that was sent or a retry,
// so the model puts a link on its call options, which reach `handleChatModelStart` before the call is made.
import type { ChatRequest, Reply } from "../trace/chat.js";

export interface CallObserver {
  /** The body, once, just before it is first sent. Neither it nor its messages may change afterwards. */
  request(body: ChatRequest): void;
  /** Attempt number `attempt` failed, and the next follows after `delayMs`. */
  retry(retry: { attempt: number; delayMs: number; error: unknown }): void;
  /** The call is about to throw, and this much of a reply had arrived. */
  partialReply(reply: Reply): void;
}

export interface CallLink {
  /** For each prompt of a batch, by `promptIndex`, the tracers that watch it. Observers never throw. */
  observers: CallObserver[][];
}

export const CALL_LINK: unique symbol = Symbol.for("decision-tracer.call-link");

export interface Linked {
  [CALL_LINK]?: CallLink;
}
