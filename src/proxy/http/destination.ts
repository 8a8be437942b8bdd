// The one place that requests go to, and which key may go there.

import { hash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { readApiKey } from "../../gateway/api-key.js";
import { endpoints, shownUrl } from "../../gateway/endpoints.js";
import type { Target } from "../../gateway/target.js";
import { httpUrl } from "../../settings/http-url.js";
import type { Settings } from "../../settings/settings.js";
import { API_ROOT } from "./admit.js";
import { endToEnd, type Headers } from "./headers.js";
import type { Refusal } from "./refusal.js";

export interface Destination {
  /** The URL that `/v1` stands for. */
  root: URL;
  api: Settings["api"];
  /** The configured gateway's key, null where it needs none, or undefined where the client's own goes through. */
  key: string | null | undefined;
}

export interface Outgoing {
  target: Target;
  headers: Headers;
  /** Whatever the client sent that may be a key. */
  secrets: string[];
}

export const RUN_HEADER = "x-decision-tracer-run";

const SET_ANEW = ["host", "expect", "content-length", RUN_HEADER];
/** A key can travel under any name, so the configured gateway gets only the headers that are known to hold none. */
const KEYLESS =
  /^(?:content-(?:type|encoding)|accept(?:-language)?|user-agent|x-stainless-.*|(?:openai|anthropic)-beta|anthropic-version|idempotency-key|x-request-id|trace(?:parent|state)|http-referer|x-title)$/;
const CREDENTIAL = /key|token|secret|auth|passw|credential|signature|cookie/i;

export function destinationOf({ api }: Settings, upstream: string | undefined): Destination {
  if (upstream === undefined) return { root: endpoints(api.base_url).root, api, key: readApiKey(api) };
  const url = httpUrl(upstream);
  if (!url || url.username || url.password) {
    throw new DecisionTracerError({
      code: "bad_option",
      problem: "The upstream must be an http:// or https:// URL, without a login in it.",
      fix: "Give the base URL that the client used before, such as https://api.openai.com/v1",
    });
  }
  return { root: endpoints(upstream).root, api: { ...api, base_url: upstream, api_key_env: "" }, key: undefined };
}

/** The request as it goes on, or a 401. The gateway's key is never lent: a client must hold it already. */
export function outgoing(destination: Destination, asked: URL, given: IncomingHttpHeaders): Outgoing | Refusal {
  const { root, api, key } = destination;
  const held = withoutScheme(given.authorization ?? "");
  if (key && !timingSafeEqual(hash("sha256", held, "buffer"), hash("sha256", key, "buffer"))) {
    return {
      status: 401,
      code: "invalid_api_key",
      problem: `The client ${held ? "holds another key than the one" : "sent no key, and needs the one"} set for ${shownUrl(root)}, so nothing was sent.`,
      fix: `Give the client the key in ${api.api_key_env}, or start the proxy with --upstream URL to use another provider with the client's own key.`,
    };
  }
  const isOwnKey = key === undefined;
  const headers = endToEnd(given, (name) => (isOwnKey ? !SET_ANEW.includes(name) : KEYLESS.test(name)));
  // A compressor on the way would hold a stream's pieces back.
  headers["accept-encoding"] = "identity";
  if (key) headers.authorization = `Bearer ${key}`;

  const url = new URL(root);
  url.pathname = root.pathname.replace(/\/$/, "") + asked.pathname.slice(API_ROOT.length);
  for (const [name, value] of asked.searchParams) {
    if (isOwnKey || !CREDENTIAL.test(name)) url.searchParams.append(name, value);
  }
  const secrets = [...Object.entries(given), ...url.searchParams, ...asked.searchParams]
    .filter(([name]) => CREDENTIAL.test(name) && name !== "idempotency-key")
    .map(([, value]) => withoutScheme(String(value)));
  const apiKey = isOwnKey ? held || secrets[0] || null : key;
  return { target: { model: { ...api, id: "the model" }, url, apiKey }, headers, secrets };
}

function withoutScheme(credential: string): string {
  return credential.replace(/^(?:Bearer|Basic)(?:\s+|$)/i, "");
}
