import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import { messageOf } from "../errors/message-of.js";
import { isLoopbackHost, listenOnLoopback } from "../gateway/http/loopback.js";
import type { ViewOptions } from "./data/collect-view.js";
import { pageHtml } from "./html.js";
import { liveData } from "./live-data.js";

export interface Viewer {
  /** Whoever has it can read the traces. */
  url: string;
  /** Leads to `url` once. It is the one to put on a command line, which other users can see. */
  launchUrl: string;
  close(): Promise<void>;
}

type Answer = [status: number, body: string | Buffer, headers?: OutgoingHttpHeaders];

const HEADERS = {
  "content-type": "text/plain; charset=utf-8",
  "cache-control": "no-store",
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

/**
 * Serves the page on loopback, and keeps it up to date with the traces: by default the configured ones, which need
 * not exist yet. No request names a file.
 */
export async function serveViewer(
  paths: string | string[] = [],
  { port = 0, ...options }: ViewOptions & { port?: number } = {},
): Promise<Viewer> {
  const current = liveData([paths].flat(), options);
  await current();
  const html = pageHtml();
  const [home, launch] = [secretPath(), secretPath()];
  let isLaunched = false;

  async function answer({ method, url = "", headers }: IncomingMessage): Promise<Answer> {
    if (!isLoopbackHost(headers.host)) return [403, "The viewer answers only to 127.0.0.1 and localhost."];
    if (method !== "GET") return [405, "The viewer only reads.", { allow: "GET" }];
    if (!isLaunched && isSame(url, launch)) {
      isLaunched = true;
      return [302, "", { location: home }];
    }
    if (isSame(url, home)) return [200, html, { "content-type": "text/html; charset=utf-8" }];
    if (!isSame(url, `${home}data`)) return [404, "Open the whole address that decision-tracer view printed."];
    const { version, bodyFor } = await current();
    const held = headers["x-version"];
    if (held === version) return [204, ""];
    return [200, bodyFor(held), { "content-type": "application/gzip", "x-version": version }];
  }

  const server = createServer(async (request, response) => {
    const [status, body, headers] = await answer(request).catch((error: unknown): Answer => [503, messageOf(error)]);
    response.writeHead(status, { ...HEADERS, ...headers }).end(body);
  });
  const origin = await listenOnLoopback(server, port);
  return {
    url: origin + home,
    launchUrl: origin + launch,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function secretPath(): string {
  return `/${randomBytes(16).toString("hex")}/`;
}

function isSame(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}
