import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "@jest/globals";
import { ask } from "../../src/gateway/ask.js";
import { chunk, completion, rawGateway, send, sse } from "../support/raw-gateway.js";

const request = { messages: [{ role: "user", content: "hi" }] };
const good = completion({ content: "fine" });
const now = { "retry-after": "0" };

describe("retries", () => {
  test.each([
    ["a 429 with Retry-After", (response) => send(response, 429, "", { "retry-after": "0.02" }), "rate_limit"],
    ["a 429 without", (response) => send(response, 429, ""), "rate_limit"],
    ["a passing 503", (response) => send(response, 503, "", now), "server_error"],
    ["a dropped connection", (response) => response.destroy(), "connection_lost"],
  ])("get past %s, and are reported", async (_, fail, code) => {
    const { model } = await rawGateway((response, _, count) =>
      count === 1 ? fail(response) : send(response, 200, good),
    );
    const retries: unknown[] = [];
    expect((await ask(model, request, { onRetry: (retry) => retries.push(retry) })).text).toBe("fine");
    expect(retries).toMatchObject([{ attempt: 1, error: { code } }]);
  });

  test("end after four attempts", async () => {
    const { model, seen } = await rawGateway((response) => send(response, 500, "", now));
    await expect(ask(model, request)).rejects.toThrow("Tried 4 times");
    expect(seen).toHaveLength(4);
  });

  test("do not wait longer than timeout_seconds", async () => {
    const { model, seen } = await rawGateway((response) => send(response, 429, "", { "retry-after": "3600" }));
    await expect(ask(model, request)).rejects.toThrow("a wait of 3600 s");
    expect(seen).toHaveLength(1);
  });

  test.each(["model_not_found", "无可用渠道"])(
    "are not made for a 503 with %s, which names the model",
    async (message) => {
      const list = { data: [{ id: "other" }, { id: "vendor/scripted-a-2026" }] };
      const { model, seen } = await rawGateway((response, { method }) =>
        method === "GET" ? send(response, 200, list) : send(response, 503, { error: { message } }),
      );
      await expect(ask(model, request)).rejects.toThrow(/model "scripted-a".*list: vendor\/scripted-a-2026, other/);
      expect(seen.map(({ method }) => method)).toEqual(["POST", "GET"]);
    },
  );

  test("are not made once text has arrived", async () => {
    const { model, seen } = await rawGateway((response) =>
      send(response, 200, sse(chunk({ content: "a" }), { error: { code: 502, message: "x" } })),
    );
    await expect(ask(model, request)).rejects.toMatchObject({ code: "server_error" });
    expect(seen).toHaveLength(1);
  });

  test("stop at an abort during the wait", async () => {
    const { model } = await rawGateway((response) => send(response, 429, "", { "retry-after": "30" }));
    const controller = new AbortController();
    await expect(
      ask(model, request, { signal: controller.signal, onRetry: () => controller.abort("enough") }),
    ).rejects.toBe("enough");
  });
});

describe("timeout_seconds", () => {
  const drip = (first, next) => (response) => {
    response.write(first);
    const timer = setInterval(() => response.write(next), 20);
    response.on("close", () => clearInterval(timer));
  };
  test.each([
    ["no response", () => {}],
    ["a slow body", drip("{", " ")],
    [
      "a stream that sends only keep-alives",
      drip(sse(chunk({ content: "a" })), `: wait\n\n${sse(chunk({ content: "" }))}`),
    ],
  ])("ends %s", async (_, answer) => {
    const { model } = await rawGateway(answer, { timeout_seconds: 0.15 });
    await expect(ask(model, request)).rejects.toMatchObject({ code: "timeout" });
  });

  test("spares a stream that makes progress, and [DONE] ends it though the connection stays open", async () => {
    const answer = async (response) => {
      for (let count = 0; count < 24; count++) await sleep(50, response.write(sse(chunk({ content: "a" }))));
      response.write(sse("[DONE]"));
    };
    const { model } = await rawGateway(answer, { timeout_seconds: 1 });
    expect((await ask(model, request)).text).toHaveLength(24);
  });
});

test("an abort closes the connection, and hands over what had arrived", async () => {
  let closed: Promise<unknown> | undefined;
  const { model } = await rawGateway((response) => {
    closed = once(response, "close");
    response.write(sse(chunk({ content: "so far" })));
  });
  const controller = new AbortController();
  const partial: unknown[] = [];
  const options = {
    signal: controller.signal,
    onDelta: () => controller.abort("enough"),
    onPartialReply: (reply) => partial.push(reply.text),
  };
  await expect(ask(model, request, options)).rejects.toBe("enough");
  await closed;
  expect(partial).toEqual(["so far"]);
});

test("a redirect is followed within the host, and never to another", async () => {
  const other = await rawGateway((response) => send(response, 200, good));
  const { model, seen } = await rawGateway((response, _, count) =>
    send(response, 307, "", { location: count === 1 ? "/moved" : other.url }),
  );
  await expect(ask(model, request, { apiKey: "k" })).rejects.toMatchObject({ code: "redirected" });
  expect(seen.map(({ url }) => url)).toEqual(["/v1/chat/completions", "/moved"]);
  expect(other.seen).toEqual([]);
});

test("a closed port and a server without HTTPS are told apart", async () => {
  const { model, url, close } = await rawGateway(() => {});
  await expect(ask({ ...model, base_url: url.replace("http", "https") }, request)).rejects.toThrow(
    "does not speak HTTPS",
  );
  close();
  await expect(ask(model, request)).rejects.toThrow(/cannot be reached.*No proxy is in use/);
});

test("calls made at once each get their own reply", async () => {
  const { model } = await rawGateway((response, { body }) => send(response, 200, completion(body.messages[0])));
  const { signal } = new AbortController();
  const texts = Array.from({ length: 100 }, (_, index) => `${index}`);
  const replies = await Promise.all(
    texts.map((content) => ask(model, { messages: [{ role: "user", content }] }, { signal })),
  );
  expect(replies.map(({ text }) => text)).toEqual(texts);
});
