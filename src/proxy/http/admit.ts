import type { IncomingMessage } from "node:http";
import { isLoopbackHost } from "../../gateway/http/loopback.js";
import type { Refusal } from "./refusal.js";

export const MAX_BODY_BYTES = 64 * 2 ** 20;
export const API_ROOT = "/v1";

/** Some servers decode these before they resolve `..`, which would lead out of the API's root. */
const ESCAPED_SLASH_UP = /(?:\.|%2e){2}%(?:2f|5c)/i;

export const TOO_LARGE: Refusal = {
  status: 413,
  code: "body_too_large",
  problem: `The request is larger than the limit of ${MAX_BODY_BYTES / 2 ** 20} MiB, and was not sent on.`,
  fix: "Shorten the history, or send smaller images.",
};

/** What a request asks for, or why it is turned away. Its head is enough to tell. */
export function admit({ headers, url = "" }: IncomingMessage): URL | Refusal {
  const { host = "", origin } = headers;
  if (!isLoopbackHost(host)) {
    const problem = "It answers only to 127.0.0.1 and localhost.";
    return { status: 403, code: "bad_host", problem, fix: "Use one of them in the base URL." };
  }
  if ((origin !== undefined && origin !== `http://${host}`) || headers["sec-fetch-site"] === "cross-site") {
    const problem = "It takes no requests from web pages.";
    return { status: 403, code: "bad_origin", problem, fix: "Call it from a program, without an Origin header." };
  }
  const asked = url.startsWith("/") ? new URL(`http://localhost${url}`) : null;
  if (!asked?.pathname.startsWith(`${API_ROOT}/`) || ESCAPED_SLASH_UP.test(asked.pathname)) {
    const fix = `Set the client's base URL to http://${host}${API_ROOT}`;
    return { status: 404, code: "bad_path", problem: `It serves only paths under ${API_ROOT}/.`, fix };
  }
  return Number(headers["content-length"]) > MAX_BODY_BYTES ? TOO_LARGE : asked;
}

/** The whole body, or null as soon as it passes the limit. Rejects if the client goes away. */
export function readBody(request: IncomingMessage): Promise<Buffer | null> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) return void chunks.push(chunk);
      // The rest is read and dropped: a client that is cut off while it sends never sees the refusal.
      chunks.length = 0;
      resolve(null);
    });
    request.on("end", () => resolve(Buffer.concat(chunks.splice(0)))).on("error", reject);
  });
}
