import type { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import { shownUrl } from "../endpoints.js";
import { describeRoute, type ProxyChoice } from "../http/proxy.js";
import type { Target } from "../target.js";
import { excerpt, failure } from "./failure.js";

const NOT_CONNECTED =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL|UND_ERR_CONNECT_TIMEOUT)$/;

/** Names the cause of a request that got no response, or lost it halfway. */
export function diagnoseConnection(target: Target, proxy: ProxyChoice | null, error: unknown): DecisionTracerError {
  const { code: own, cause } = error as { code?: unknown; cause?: { code?: unknown } };
  const code = String(cause?.code ?? own ?? "");
  const detail = excerpt(messageOf(error) || code, target);
  const url = shownUrl(target.url);
  const route = describeRoute(target.url);
  if (proxy) {
    const named = `The proxy ${shownUrl(proxy.url)} (from ${proxy.variable}) is in use`;
    const bypass = `unset ${proxy.variable}, or add ${target.url.hostname} to NO_PROXY.`;
    if (NOT_CONNECTED.test(code))
      return failure("proxy_down", `${named}, and it is down (${detail}).`, `Start the proxy, ${bypass}`);
    if (/proxy (?:response|auth)|socks/i.test(detail)) {
      return failure(
        "proxy_refused",
        `${named}, and it did not connect to ${url} (${detail}).`,
        `Check base_url and the proxy's login and rules, ${bypass}`,
      );
    }
  }
  if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|EPROTO/.test(code)) {
    return failure(
      "tls_error",
      `${url} does not speak HTTPS. ${route}`,
      "If it is a local server, start base_url with http://.",
    );
  }
  if (/CERT|SSL|TLS|UNABLE_TO_VERIFY/.test(code)) {
    return failure(
      "tls_error",
      `No secure connection to ${url} could be made (${detail}). ${route}`,
      "Check base_url. If your network has its own certificate authority, name its file in NODE_EXTRA_CA_CERTS.",
    );
  }
  if (NOT_CONNECTED.test(code)) {
    const fix =
      code === "ECONNREFUSED"
        ? "Start the server, or correct the host and port in base_url."
        : "Check the host in base_url and your network. If it needs a proxy, set HTTPS_PROXY.";
    return failure("unreachable", `${url} cannot be reached (${detail}). ${route}`, fix);
  }
  return failure(
    "connection_lost",
    `The connection to ${url} was lost (${detail}). ${route}`,
    "Try again. If it repeats, check your network, and whether base_url should start with https://.",
  );
}

/** `hasProgressed` tells a stream that stalled from a reply that never came. */
export function timedOut({ url, model }: Target, hasProgressed: boolean): DecisionTracerError {
  const what = hasProgressed
    ? `The stream from ${shownUrl(url)} stalled for`
    : `${shownUrl(url)} gave no whole reply within`;
  return failure(
    "timeout",
    `The call timed out. ${what} ${model.timeout_seconds} s. ${describeRoute(url)}`,
    "Try again, or raise timeout_seconds under [api]. A streamed reply may take any time while it makes progress.",
  );
}
