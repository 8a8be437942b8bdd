import type { Dispatcher } from "undici";
import { shownUrl } from "../endpoints.js";
import { excerpt, failure } from "../failure/failure.js";
import type { Target } from "../target.js";
import { type ProxyChoice, proxyFor } from "./proxy.js";

interface OpenOptions {
  /** JSON to post. Without it the request is a GET. */
  body?: string | undefined;
  signal: AbortSignal;
}

const MAX_REDIRECTS = 3;
const dispatchers = new Map<string, Promise<Dispatcher>>();

/** Sends one request, and resolves with the response's head. The key never leaves the target's origin. */
export async function open(target: Target, { body, signal }: OpenOptions): Promise<Dispatcher.ResponseData> {
  const dispatcher = await dispatcherFor(proxyFor(target.url));
  const headers = {
    "user-agent": "decision-tracer",
    accept: "application/json, text/event-stream",
    "accept-encoding": "identity",
    ...(body !== undefined && { "content-type": "application/json" }),
    ...(target.apiKey !== null && { authorization: `Bearer ${target.apiKey}` }),
  };
  const method = body === undefined ? "GET" : "POST";
  for (let url = target.url, hops = 0; ; hops++) {
    const path = url.pathname + url.search;
    const response = await dispatcher.request({
      origin: url.origin,
      path,
      method,
      headers,
      body: body ?? null,
      signal,
    });
    const { statusCode } = response;
    const location = String(response.headers.location ?? "");
    if (statusCode < 300 || statusCode >= 400 || location === "" || !URL.canParse(location, url.href)) return response;
    await response.body.dump();
    url = new URL(location, url);
    const keepsRequest = method === "GET" || statusCode === 307 || statusCode === 308;
    if (url.origin === target.url.origin && keepsRequest && hops < MAX_REDIRECTS) continue;
    throw failure(
      "redirected",
      `${shownUrl(target.url)} redirects (${statusCode}) to ${excerpt(shownUrl(url), target)}, and the request was not sent on.`,
      "If that is the API and you trust it with the key, put it in base_url.",
    );
  }
}

/** One connection pool for each route, shared by all calls. */
export function dispatcherFor(proxy: ProxyChoice | null): Promise<Dispatcher> {
  const route = proxy?.url.href ?? "";
  const dispatcher = dispatchers.get(route) ?? createDispatcher(route);
  dispatchers.set(route, dispatcher);
  return dispatcher;
}

async function createDispatcher(uri: string): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import("undici");
  // undici's own five-minute limits would overrule a longer timeout_seconds.
  const limits = { headersTimeout: 0, bodyTimeout: 0 };
  return uri === "" ? new Agent(limits) : new ProxyAgent({ uri, proxyTunnel: false, ...limits });
}
