import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { warn } from "../errors/warn.js";
import { shownUrl } from "../gateway/endpoints.js";
import { listenOnLoopback } from "../gateway/http/loopback.js";
import { dispatcherFor } from "../gateway/http/open.js";
import { proxyFor } from "../gateway/http/proxy.js";
import { openRecording, type Recording, type TracingOptions } from "../record/recording.js";
import { loadSettings } from "../settings/load-settings.js";
import { Conversations } from "./fold/conversations.js";
import type { RecordingFor } from "./fold/proxied-run.js";
import { Recent } from "./fold/recent.js";
import { API_ROOT, admit, readBody, TOO_LARGE } from "./http/admit.js";
import { destinationOf, outgoing } from "./http/destination.js";
import { refuse } from "./http/refusal.js";
import { relay } from "./http/relay.js";
import { recordCall } from "./record-call.js";

export interface ProxyOptions extends TracingOptions {
  /** On 127.0.0.1. Default: a free one. */
  port?: number | undefined;
  /** A base URL to use in place of the configured gateway. It gets the client's own key. */
  upstream?: string | undefined;
  /** How long a run waits for tool results. Default: 1800. */
  idleSeconds?: number | undefined;
}

export interface RecordingProxy {
  /** The base URL for clients, with `/v1`. */
  url: string;
  /** Where requests go. */
  upstream: string;
  /** Null where tracing is switched off. */
  traceFile: string | null;
  /** Cancels the calls under way, and ends and seals every run. */
  close(): Promise<void>;
}

const CHAT_PATH = /^\/v1\/chat\/completions\/?$/;
const OTHER_MODEL_PATH = /^\/v1\/(?:responses|completions|messages)$/;
/** Longer than clients keep an idle connection, so that none is closed just as a request sets out on it. */
const KEEP_ALIVE_MS = 120_000;
const SWEEP_MS = 1000;
const MAX_CLIENT_KEYS = 256;
const MAX_WARNINGS = 64;

/** Starts an OpenAI-compatible endpoint on loopback that passes calls on and records them as runs. */
export async function startProxy(options: ProxyOptions = {}): Promise<RecordingProxy> {
  const { port = 0, upstream, idleSeconds = 1800, ...tracing } = options;
  const config = loadSettings(tracing);
  const destination = destinationOf(config, upstream);
  const recordingFor = recordings({ ...tracing, config });
  const { file } = recordingFor([]);
  const conversations = new Conversations(recordingFor, idleSeconds * 1000);
  const proxy = proxyFor(destination.root);
  const route = { proxy, dispatcher: await dispatcherFor(proxy) };
  const underWay = new Set<(reason: DecisionTracerError) => void>();
  const warned = new Recent<true>(MAX_WARNINGS);

  function warnOnce(text: string): void {
    if (!warned.has(text)) warn(text);
    warned.set(text, true);
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { headers, method = "GET" } = request;
    const asked = admit(request);
    if ("status" in asked) return refuse(response, asked);
    const onward = outgoing(destination, asked, headers);
    if ("status" in onward) return refuse(response, onward);
    if (headers.expect) response.writeContinue();
    const body = await readBody(request);
    if (!body) return refuse(response, TOO_LARGE);

    const relayed = { ...onward, method, body };
    const isChat = method === "POST" && CHAT_PATH.test(asked.pathname);
    if (OTHER_MODEL_PATH.test(asked.pathname))
      warnOnce(`Calls to ${asked.pathname} are passed on, but not recorded. Set the client to use chat completions.`);
    const listener = isChat ? recordCall(conversations, relayed, headers, warnOnce) : undefined;
    const cancel = relay(route, relayed, response, listener);
    underWay.add(cancel);
    response.on("close", () => underWay.delete(cancel));
  }

  const handle = (request: IncomingMessage, response: ServerResponse): void =>
    void serve(request, response).catch(() => response.destroy());
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, handle).on("checkContinue", handle);
  const origin = await listenOnLoopback(server, port);
  const sweep = setInterval(() => conversations.expire(), Math.min(SWEEP_MS, idleSeconds * 1000)).unref();

  return {
    url: origin + API_ROOT,
    upstream: shownUrl(destination.root),
    traceFile: file()?.path ?? null,
    async close() {
      clearInterval(sweep);
      const closed = new Promise((resolve) => server.close(resolve));
      const problem = "The proxy was stopped before the reply was whole.";
      const stopped = new DecisionTracerError({ code: "proxy_stopped", problem, fix: "Run it again.", kind: "run" });
      for (const cancel of underWay) cancel(stopped);
      server.closeAllConnections();
      conversations.close();
      file()?.release();
      await closed;
    },
  };
}

function recordings(options: TracingOptions): RecordingFor {
  const base = openRecording(options);
  const known = new Recent<Recording["redactor"]>(MAX_CLIENT_KEYS);
  return (keys) => {
    const name = keys.join("\n");
    const secrets = [...(options.secrets ?? []), ...keys];
    const redactor = known.get(name) ?? openRecording({ ...options, enabled: false, secrets }).redactor;
    known.set(name, redactor);
    return { ...base, redactor };
  };
}
