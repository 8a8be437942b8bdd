import { expect, test } from "@jest/globals";
import { doctor } from "../../../src/gateway/doctor/doctor.js";
import { call, completion, rawGateway, send } from "../../support/raw-gateway.js";
import { setEnv } from "../../support/set-env.js";

const KEY = "words-that-are-the-key";
const list = { data: [{ id: "scripted-a" }, { id: "scripted-b:latest" }, { id: "scripted-gpt-5" }] };
const statuses = ({ gateways }) => gateways[0].checks.map(({ status, code }) => code ?? status);
const keyed = { api_key_env: "TEST_KEY" };

test("each candidate is looked up in the list, and no tokens are spent", async () => {
  const { config, seen, url } = await rawGateway((response) => send(response, 200, list));
  const report = await doctor({ config });
  expect(statuses(report)).toEqual(["pass", "pass", "pass", "pass", "unknown_model"]);
  expect(report).toMatchObject({ ok: false, gateways: [{ url: `${url}/v1/chat/completions` }] });
  expect(report.gateways[0]?.checks[4]?.message).toContain("list: scripted-gpt-5,");
  expect(seen.map(({ method }) => method)).toEqual(["GET"]);
});

test("without the key no request is made", async () => {
  const { config, seen } = await rawGateway(() => {}, keyed);
  expect(statuses(await doctor({ config, models: ["a"], toolCall: true }))).toEqual([
    "missing_key",
    "not_checked",
    "not_checked",
  ]);
  expect(seen).toEqual([]);
});

test("a rejected key is blamed, and is not in the report", async () => {
  setEnv({ TEST_KEY: KEY });
  const { config } = await rawGateway((response) => send(response, 401, { error: `${KEY} is bad` }), keyed);
  const report = await doctor({ config, models: ["a"] });
  expect(statuses(report)).toEqual(["key_rejected", "pass", "not_checked"]);
  expect(JSON.stringify(report)).not.toContain(KEY);
});

test("for a web page, the base URL that works is found", async () => {
  const { config, url } = await rawGateway((response, request) =>
    send(response, 200, request.url === "/api/v1/models" ? list : "<html>"),
  );
  const { gateways } = await doctor({ config });
  expect(gateways[0]?.checks[1]).toMatchObject({
    code: "wrong_base_url",
    fix: expect.stringContaining(`base_url = "${url}/api"`),
  });
});

test("a gateway without a list of models is no failure", async () => {
  const { config } = await rawGateway((response, { method }) =>
    send(response, method === "GET" ? 404 : 400, { error: "no" }),
  );
  expect(statuses(await doctor({ config, models: ["a"] }))).toEqual(["pass", "warn", "not_checked"]);
});

test("a tool call, when asked for, finds a model that makes none and clears one that is not listed", async () => {
  const { config } = await rawGateway((response, { body }) => {
    const message = body.model === "scripted-b" ? { content: "Sunny." } : { tool_calls: [call("get_weather", "{}")] };
    send(response, 200, body ? completion(message) : list);
  });
  expect(statuses(await doctor({ config, toolCall: true })).slice(2)).toEqual([
    "pass",
    "pass",
    "pass",
    "no_tool_call",
    "warn",
    "pass",
  ]);
});
