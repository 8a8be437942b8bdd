import { onAbort } from "../../gateway/http/on-abort.js";
import type { Delta, GatewayReply } from "../../gateway/reply/reply-builder.js";

export type ReplyPiece = Delta | { kind: "reply"; reply: GatewayReply };

/** A call's deltas and then its reply, to be pulled. A reader that stops early cancels the call. */
export async function* streamReply(
  call: (onDelta: (delta: Delta) => void, signal: AbortSignal) => Promise<GatewayReply>,
  signal: AbortSignal | undefined,
): AsyncGenerator<ReplyPiece> {
  const controller = new AbortController();
  const stopListening = onAbort(signal, () => controller.abort(signal?.reason));
  const waiting: Delta[] = [];
  let wake = (): void => {};
  let isSettled = false;
  const settle = (): void => {
    isSettled = true;
    wake();
  };
  const result = call((delta) => {
    waiting.push(delta);
    wake();
  }, controller.signal);
  const settled = result.then(settle, settle);
  try {
    while (!isSettled || waiting.length > 0) {
      if (waiting.length > 0) yield* waiting.splice(0);
      else await new Promise<void>((resolve) => (wake = resolve));
    }
    yield { kind: "reply", reply: await result };
  } finally {
    stopListening();
    controller.abort();
    // The partial reply must reach the tracer before LangChain reports the error.
    await settled;
  }
}
