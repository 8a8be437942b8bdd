import type { ServerResponse } from "node:http";
import type { Dispatcher } from "undici";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { diagnoseConnection } from "../../gateway/failure/diagnose-connection.js";
import type { ProxyChoice } from "../../gateway/http/proxy.js";
import type { Outgoing } from "./destination.js";
import { endToEnd, type Headers } from "./headers.js";
import { refuse } from "./refusal.js";

/** Sees a reply go by, each part before the client does. None of these may throw. */
export interface Listener {
  head(status: number, headers: Headers): void;
  data(bytes: Buffer): void;
  /** Called once. `broken` says why the reply stopped early. */
  end(broken?: DecisionTracerError): void;
}

export interface Route {
  dispatcher: Dispatcher;
  proxy: ProxyChoice | null;
}

export interface Relayed extends Outgoing {
  method: string;
  body: Buffer;
}

/** Sends one request on, and its reply back as it arrives. Returns a function that cuts both off. */
export function relay(
  { dispatcher, proxy }: Route,
  { target, method, headers, body }: Relayed,
  response: ServerResponse,
  listener: Listener | undefined,
): (reason: DecisionTracerError) => void {
  let upstream: Dispatcher.DispatchController | undefined;
  let cancelled: DecisionTracerError | undefined;
  let isOver = false;
  let hasData = false;

  function finish(broken?: DecisionTracerError): void {
    isOver = true;
    listener?.end(broken);
  }

  function cancel(reason: DecisionTracerError): void {
    if (isOver) return;
    cancelled = reason;
    finish(reason);
    upstream?.abort(reason);
    response.destroy();
  }

  function fail(error: unknown): void {
    if (isOver) return;
    const broken = diagnoseConnection(target, proxy, error);
    finish(broken);
    // A reply that broke off must reach the client as one, after the bytes that did arrive.
    if (response.headersSent) response.socket?.destroySoon();
    else refuse(response, { status: 502, code: broken.code, problem: broken.problem, fix: broken.fix });
  }

  response.on("drain", () => upstream?.resume()).on("close", () => isOver || cancel(clientLeft()));
  const { origin, pathname, search } = target.url;
  dispatcher.dispatch(
    { origin, path: pathname + search, method, headers, body: body.length > 0 ? body : null },
    {
      onRequestStart(controller) {
        upstream = controller;
        if (cancelled) controller.abort(cancelled);
      },
      onResponseStart(_, status, replyHeaders) {
        if (status < 200) return;
        listener?.head(status, replyHeaders);
        response.writeHead(status, endToEnd(replyHeaders));
        // A head that comes long before the first token goes out alone.
        process.nextTick(() => hasData || isOver || response.flushHeaders());
      },
      onResponseData(controller, bytes) {
        hasData = true;
        listener?.data(bytes);
        if (!response.write(bytes)) controller.pause();
      },
      onResponseEnd() {
        if (isOver) return;
        finish();
        response.end();
      },
      onResponseError: (_, error) => fail(error),
    },
  );
  return cancel;
}

function clientLeft(): DecisionTracerError {
  return new DecisionTracerError({
    code: "client_disconnected",
    problem: "The client disconnected before the reply was whole, so the call was cancelled.",
    fix: "If it gave up waiting, raise the client's timeout.",
    kind: "run",
  });
}
