import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, jest, test } from "@jest/globals";
import { MAX_BODY_BYTES } from "../../src/proxy/http/admit.js";
import { startProxy } from "../../src/proxy/index.js";
import { chunk, completion, rawGateway, send, sse } from "../support/raw-gateway.js";
import { scratch } from "../support/scratch.js";
import { setEnv } from "../support/set-env.js";
import { proxyTo, rawProxied, user } from "./proxied.js";

const HELLO = completion({ role: "assistant", content: "你好" });
const BODY = JSON.stringify({ model: "scripted", messages: [user("Hello")] });
const hello = (response) => send(response, 200, HELLO);
const bearer = (key) => ({ authorization: `Bearer ${key}` });

/** Unlike fetch, it sends any header and path, and decodes nothing. */
function raw(proxy, options = {}) {
  const sent = request(proxy.url, { method: "POST", path: "/v1/chat/completions", agent: false, ...options });
  return { sent, answered: once(sent, "response").then(([response]) => response) };
}

async function rawCall(proxy, options = {}, body = BODY) {
  const { sent, answered } = raw(proxy, options);
  sent.end(body);
  const response = await answered;
  return { status: response.statusCode, headers: response.headers, bytes: await buffer(response) };
}

test("an error comes back with its status, headers and bytes, and is recorded", async () => {
  const body = '{ "error" : {"message": "Slow down"} }\n';
  const { proxy, runs } = await rawProxied((response) => send(response, 429, body, { "retry-after": "7" }));
  const { status, headers, bytes } = await rawCall(proxy);
  expect([status, headers["retry-after"], String(bytes)]).toEqual([429, "7", body]);
  expect(await runs()).toMatchObject([{ status: "error", error: { code: "rate_limit" } }]);
});

test.each([
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
])("a reply in %s comes back as it was, and is read", async (encoding, compress) => {
  const packed = compress(JSON.stringify(HELLO));
  const answer = (response) => response.writeHead(200, { "content-encoding": encoding }).end(packed);
  const { proxy, runs } = await rawProxied(answer);
  expect((await rawCall(proxy)).bytes.equals(packed)).toBe(true);
  expect(await runs()).toMatchObject([{ status: "ok", final_output: "你好" }]);
});

test("a stream's first piece arrives at once, and leaving then cancels the call", async () => {
  const first = `: keep-alive\r\n\r\n${sse(chunk({ content: "So far" }))}`;
  let cancelled: Promise<unknown>;
  const { proxy, runs } = await rawProxied((response) => {
    cancelled = once(response, "close");
    response.write(first);
  });
  const { sent, answered } = raw(proxy);
  sent.end(BODY);
  expect(String((await once(await answered, "data"))[0])).toBe(first);
  sent.destroy();
  await cancelled;
  const [run] = await runs();
  expect(run).toMatchObject({ status: "aborted", error: { code: "client_disconnected" } });
  expect(run.steps[0].reply.text).toBe("So far");
});

test("a stream that the gateway drops is dropped for the client too", async () => {
  const drop = (response) => response.write(sse(chunk({ content: "So" })), () => response.destroy());
  const { proxy, runs } = await rawProxied(drop);
  await expect(rawCall(proxy)).rejects.toThrow("aborted");
  expect(await runs()).toMatchObject([{ status: "error", error: { code: "connection_lost" } }]);
});

test("a gateway that is down gives a 502 that says so", async () => {
  const { proxy, gateway, runs } = await rawProxied(hello);
  gateway.close();
  const { status, bytes } = await rawCall(proxy);
  expect([status, JSON.parse(bytes).error.code]).toEqual([502, "unreachable"]);
  expect(await runs()).toMatchObject([{ status: "error", error: { code: "unreachable" } }]);
});

test("a client that does not read holds the gateway back, and then gets every byte", async () => {
  const [piece, pieces] = [Buffer.alloc(2 ** 20), 64];
  let written = 0;
  const { proxy } = await rawProxied(async (response) => {
    for (; written < pieces; written++) if (!response.write(piece)) await once(response, "drain");
    response.end();
  });
  const { sent, answered } = raw(proxy, { method: "GET", path: "/v1/files/a/content" });
  sent.end();
  const response = await answered;
  for (let before = -1; before !== written; await pause(100)) before = written;
  expect(written).toBeLessThan(pieces);
  expect((await buffer(response)).length).toBe(pieces * piece.length);
});

test("Expect: 100-continue is answered, and a body past the limit is refused before it is sent", async () => {
  const { proxy, gateway } = await rawProxied(hello);
  const small = raw(proxy, { headers: { expect: "100-continue" } });
  await once(small.sent, "continue");
  small.sent.end(BODY);
  expect(JSON.parse(await text(await small.answered))).toEqual(HELLO);
  const large = raw(proxy, { headers: { expect: "100-continue", "content-length": MAX_BODY_BYTES + 1 } });
  expect(await text(await large.answered)).toContain("64 MiB");
  const chunked = { headers: { "transfer-encoding": "chunked", connection: "keep-alive" } };
  expect((await rawCall(proxy, chunked, Buffer.alloc(MAX_BODY_BYTES + 1))).status).toBe(413);
  expect(gateway.seen).toHaveLength(1);
});

test("a foreign Host or Origin, and a path outside /v1, are turned away", async () => {
  const { proxy, gateway } = await rawProxied(hello);
  const cases = [
    [403, { headers: { host: "site.test" } }],
    [403, { headers: { origin: "https://site.test" } }],
    [403, { headers: { origin: "null" } }],
    [404, { path: "/chat/completions" }],
    [404, { path: "/v1/../admin" }],
    [404, { path: "/v1/..%2fadmin" }],
    [404, { path: `${gateway.url}/v1/models` }],
  ];
  for (const [status, options] of cases) expect((await rawCall(proxy, options)).status).toBe(status);
  expect(gateway.seen).toEqual([]);
});

test("the configured gateway gets its own key and no other, and that key is never lent", async () => {
  setEnv({ GATEWAY_KEY: "gateway-key-1" });
  const { proxy, post, gateway } = await rawProxied(hello, {}, { api_key_env: "GATEWAY_KEY" });
  for (const headers of [{}, bearer("vendor-key-2")]) {
    const response = await post({}, { headers });
    expect(response.status).toBe(401);
    expect((await response.json()).error.message).toMatch(/key in GATEWAY_KEY.*--upstream/);
  }
  expect(gateway.seen).toEqual([]);
  const headers = { ...bearer("gateway-key-1"), "x-api-key": "vendor-key-2", "x-portal": "vendor-key-2" };
  await fetch(`${proxy.url}/models?limit=2&key=vendor-key-2`, { headers });
  expect(gateway.seen).toMatchObject([{ url: "/v1/models?limit=2", headers: bearer("gateway-key-1") }]);
  expect(JSON.stringify(gateway.seen)).not.toContain("vendor-key-2");
});

test("a gateway that needs no key is sent none", async () => {
  const { post, gateway } = await rawProxied(hello);
  expect((await post({}, { headers: bearer("vendor-key-2") })).status).toBe(200);
  expect(gateway.seen[0].headers.authorization).toBeUndefined();
});

test("an upstream gets the client's own key, which is never written, and never the configured one", async () => {
  setEnv({ GATEWAY_KEY: "gateway-key-1" });
  const configured = await rawGateway(hello, { api_key_env: "GATEWAY_KEY" });
  const other = await rawGateway((response, { headers }, count) =>
    count === 1
      ? send(response, 500, { error: { message: "No" } })
      : send(response, 200, completion({ content: `Got ${headers.authorization?.slice(7)}` })),
  );
  const { ask, text } = await proxyTo(configured.config, { upstream: `${other.url}/api/v4` });
  await ask([user("Mine is plumtree99")], bearer("plumtree99"));
  await ask([user("Mine is plumtree99")], bearer("peartree77"));
  await ask([user("None")]);
  expect(other.seen.map(({ url, headers }) => [url, headers.authorization])).toEqual(
    ["Bearer plumtree99", "Bearer peartree77", undefined].map((key) => ["/api/v4/chat/completions", key]),
  );
  expect(configured.seen).toEqual([]);
  expect(text()).toContain("Got [redacted]");
  expect(text()).not.toMatch(/plumtree|peartree/);
});

test("a call that cannot be recorded still goes through, with a warning", async () => {
  const warning = jest.spyOn(process, "emitWarning").mockImplementation(() => {});
  const { post } = await rawProxied(hello, { traceFile: join(scratch({ file: "" }), "file", "trace.jsonl") });
  for (const body of [{}, { messages: [{ content: "Hello" }] }]) expect(await (await post(body)).json()).toEqual(HELLO);
  expect(warning.mock.calls.map(([words]) => words)).toEqual([
    expect.stringContaining("Cannot write"),
    expect.stringContaining("not recorded: messages[0].role should be a string"),
  ]);
  warning.mockRestore();
});

test("a port in use and an upstream that is no URL are clear errors", async () => {
  const { config, url } = await rawGateway(hello);
  await expect(startProxy({ config, port: Number(new URL(url).port) })).rejects.toMatchObject({ code: "bad_port" });
  await expect(startProxy({ config, upstream: "localhost:1" })).rejects.toThrow("http:// or https://");
});
