import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import { shownUrl } from "../../gateway/endpoints.js";
import { dispatcherFor } from "../../gateway/http/open.js";
import { proxyFor } from "../../gateway/http/proxy.js";
import { askedDelayMs } from "../../gateway/retry.js";
import type { Span } from "../spans/span.js";
import type { Codec } from "./codec.js";
import type { Destination } from "./destination.js";

/** The code of the error for a back end that gives no answer. */
export const UNREACHABLE = "export_unreachable";

const BUSY = new Set([429, 502, 503, 504]);
const ABOUT_THE_DATA = new Set([400, 413, 422]);
const MAX_BUSY_ATTEMPTS = 8;
const MAX_SILENT_ATTEMPTS = 3;
const FIRST_DELAY_MS = 250;
const MAX_DELAY_MS = 60_000;

interface Answer {
  statusCode: number;
  headers: Record<string, unknown>;
  body: Uint8Array;
}

/**
 * Returns a function that sends spans, and gives null once all are accepted, or else why they were refused.
 * It throws where no other batch would fare better.
 */
export function sender(to: Destination, codec: Codec, signal?: AbortSignal): (spans: Span[]) => Promise<string | null> {
  const where = shownUrl(to.url);
  const proxy = proxyFor(to.url);
  const fail = (code: string, problem: string, fix: string): DecisionTracerError =>
    new DecisionTracerError({ code, problem, fix, kind: "run" });

  async function post(body: Uint8Array, timeout: AbortSignal | undefined): Promise<Answer> {
    const encoding = to.gzip && { "content-encoding": "gzip" };
    const response = await (await dispatcherFor(proxy)).request({
      origin: to.url.origin,
      path: to.url.pathname + to.url.search,
      method: "POST",
      headers: {
        "user-agent": "decision-tracer",
        ...to.headers,
        "content-type": "application/x-protobuf",
        ...encoding,
      },
      body,
      signal: AbortSignal.any([signal, timeout].filter((one) => one !== undefined)),
    });
    return { ...response, body: new Uint8Array(await response.body.arrayBuffer()) };
  }

  async function postWithRetries(body: Uint8Array): Promise<Answer> {
    for (let attempt = 1; ; attempt++) {
      // Read again below, which also keeps it alive: Node 20 collects a timeout that only `AbortSignal.any` holds.
      const timeout = to.timeoutMs > 0 ? AbortSignal.timeout(to.timeoutMs) : undefined;
      const answer = await post(body, timeout).catch((cause: unknown) => {
        signal?.throwIfAborted();
        // Waiting for a restart would hide it, and with it that accepted spans may have been lost.
        if (attempt < MAX_SILENT_ATTEMPTS && Object(cause).code !== "ECONNREFUSED") return null;
        const fix = timeout?.aborted
          ? "Raise OTEL_EXPORTER_OTLP_TIMEOUT (milliseconds), and export again."
          : "Check that the back end is running and that this is its OTLP/HTTP port, not gRPC's. Then export again.";
        throw fail(UNREACHABLE, `${where} gave no answer (${messageOf(cause) || Object(cause).code}).`, fix);
      });
      if (answer && (!BUSY.has(answer.statusCode) || attempt >= MAX_BUSY_ATTEMPTS)) return answer;
      const delay =
        (answer && askedDelayMs(answer.headers)) ?? FIRST_DELAY_MS * 2 ** (attempt - 1) * (1 + Math.random() / 2);
      if (answer && delay > MAX_DELAY_MS) return answer;
      await sleep(delay, undefined, { signal });
    }
  }

  /** A 200 from a login page or a web application must not pass for a receipt. */
  function receipt({ headers, body }: Answer): string | null {
    const type = String(headers["content-type"]);
    try {
      if (type.includes("protobuf")) return codec.refusalIn(body);
      if (body.length === 0 && !type.includes("html")) return null;
      if (type.includes("json")) {
        const partial = Object(JSON.parse(Buffer.from(body).toString())?.partialSuccess);
        return Number(partial.rejectedSpans) > 0 ? `it rejected ${partial.rejectedSpans} of the spans.` : null;
      }
    } catch {
      // What cannot be read is no receipt either.
    }
    throw fail("not_otlp", `${where} answered, but not as an OTLP back end does.`, PATH_FIX);
  }

  /** The back end's words, without a header that it may have echoed. */
  function said({ statusCode, body }: Answer): string {
    const secrets = Object.values(to.headers).flatMap((value) => value.split(" ").filter(({ length }) => length >= 8));
    const text = secrets.reduce((rest, secret) => rest.replaceAll(secret, "…"), Buffer.from(body).toString());
    const words = text.replace(/[\p{Cc}\ufffd\s]+/gu, " ").trim();
    return words === "" || words.startsWith("<") ? `${statusCode}` : `${statusCode} (${words.slice(0, 200)})`;
  }

  return async function send(spans): Promise<string | null> {
    const bytes = codec.encode(spans);
    const answer = await postWithRetries(to.gzip ? gzipSync(bytes, { level: 1 }) : bytes);
    const status = answer.statusCode;
    if (status < 300) return receipt(answer);
    if (status === 413 && spans.length > 1) {
      const half = spans.length >> 1;
      const [first, second] = [await send(spans.slice(0, half)), await send(spans.slice(half))];
      return first ?? second;
    }
    if (ABOUT_THE_DATA.has(status)) return `it answered ${said(answer)}.`;
    throw fail("export_failed", `${where} answered ${said(answer)}.`, fixFor(status));
  };
}

const PATH_FIX =
  "Check the endpoint. If its path does not end in /v1/traces, give it whole in OTEL_EXPORTER_OTLP_TRACES_ENDPOINT.";

function fixFor(status: number): string {
  if (status === 401 || status === 403)
    return "Set OTEL_EXPORTER_OTLP_HEADERS to the header that the back end wants its key in, written as name=value.";
  if (status < 400) return "Redirects are not followed, since the headers may hold a key. Give the final address.";
  return status >= 500 || status === 429 ? "Export again later: it goes on from here." : PATH_FIX;
}
