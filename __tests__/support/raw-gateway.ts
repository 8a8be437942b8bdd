import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterEach } from "@jest/globals";
import { settingsFrom } from "../../src/settings/load-settings.js";
import { resolveModel } from "../../src/settings/resolve-model.js";

export interface Seen {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: ReturnType<typeof JSON.parse>;
}

const closers: (() => void)[] = [];
afterEach(() => {
  for (const close of closers.splice(0)) close();
});

/** A loopback server that answers byte for byte as the test says, for dialects and faults. It closes after the test. */
export async function rawGateway(
  answer: (response: ServerResponse, request: Seen, count: number) => unknown,
  api = {},
) {
  const seen: Seen[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const { method = "", url = "", headers } = request;
    const entry = { method, url, headers, body: body && JSON.parse(body) };
    await answer(response, entry, seen.push(entry));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  closers.push(close);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const models = { default: "a", candidates: { a: "scripted-a", b: "scripted-b", codex: "scripted-gpt-5-codex" } };
  const config = settingsFrom({ api: { base_url: url, ...api }, models }, { file: null, root: process.cwd() });
  return { url, seen, server, config, model: resolveModel(config), close };
}

export function send(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
}

export function completion(message: object, finish_reason: string | null = "stop", rest = {}) {
  return { id: "same-id", model: "served", choices: [{ index: 0, message, finish_reason }], ...rest };
}

export function chunk(delta: object, finish_reason: string | null = null, rest = {}) {
  return { id: "same-id", model: "served", choices: [{ index: 0, delta, finish_reason }], ...rest };
}

export function sse(...events: unknown[]) {
  return events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join("");
}

export function call(name: string, args: unknown, rest = {}) {
  return { id: "call_1", type: "function", function: { name, arguments: args }, ...rest };
}

/** Answers with the message, as a stream where the request asks for one. */
export function reply(response: ServerResponse, request: Seen, message: object, finish = "stop", rest = {}) {
  send(
    response,
    200,
    request.body.stream ? sse(chunk(message), chunk({}, finish, rest), "[DONE]") : completion(message, finish, rest),
  );
}
