import type { Readable } from "node:stream";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { diagnoseConnection, timedOut } from "../failure/diagnose-connection.js";
import type { Target } from "../target.js";
import { onAbort } from "./on-abort.js";
import { dispatcherFor, open } from "./open.js";
import { proxyFor } from "./proxy.js";

interface Sink {
  /** Returns whether the bytes were progress, which starts the time limit afresh. */
  push(bytes: Uint8Array): boolean;
  /** True once it wants no more. */
  readonly done: boolean;
}

interface ExchangeOptions<S extends Sink> {
  body?: string;
  signal?: AbortSignal | undefined;
  sinkFor(status: number): S;
}

type Exchanged<S> = { headers: Record<string, string | string[] | undefined> } & (
  | { sink: S; broken?: DecisionTracerError }
  | { sink: null; broken: DecisionTracerError }
);

const LINGER_MS = 250;

/** One request under the time limit, its body poured into a sink. `broken` says why it ended early. */
export async function exchange<S extends Sink>(
  target: Target,
  { body, signal, sinkFor }: ExchangeOptions<S>,
): Promise<Exchanged<S>> {
  const proxy = proxyFor(target.url);
  // Loading the HTTP client is not the gateway's time.
  await dispatcherFor(proxy);
  signal?.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  // undici heeds a signal only once it is connected.
  const aborted = new Promise<never>((_, reject) => controller.signal.addEventListener("abort", reject));
  const timer = setTimeout(abort, target.model.timeout_seconds * 1000);
  const stopListening = onAbort(signal, abort);
  let hasProgressed = false;
  let sink: S | null = null;
  let headers: Exchanged<S>["headers"] = {};
  try {
    const response = await Promise.race([open(target, { body, signal: controller.signal }), aborted]);
    headers = response.headers;
    sink = sinkFor(response.statusCode);
    await pour(response.body, sink, () => {
      hasProgressed = true;
      timer.refresh();
    });
    return { headers, sink };
  } catch (error) {
    const broken = controller.signal.aborted
      ? timedOut(target, hasProgressed)
      : (DecisionTracerError.find(error) ?? diagnoseConnection(target, proxy, error));
    return { headers, sink, broken } as Exchanged<S>;
  } finally {
    clearTimeout(timer);
    stopListening();
  }
}

function pour(body: Readable, sink: Sink, onProgress: () => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const read = (bytes: Uint8Array): void => {
      if (sink.push(bytes)) onProgress();
      if (!sink.done) return;
      body.off("data", read);
      // A response that is left to end keeps its connection for the next call.
      setTimeout(() => body.destroy(), LINGER_MS).unref();
      resolve();
    };
    body.on("data", read).on("end", resolve).on("error", reject);
  });
}
