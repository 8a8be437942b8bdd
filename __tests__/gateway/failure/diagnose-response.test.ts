import { expect, test } from "@jest/globals";
import { diagnoseResponse } from "../../../src/gateway/failure/diagnose-response.js";

const apiKey = "plain-words-as-a-key";
const model = { id: "m-1", base_url: "http://gw.test", api_key_env: "KEY", timeout_seconds: 1 };
const target = { model, apiKey, url: new URL("http://gw.test/v1/chat/completions") };
const diagnose = (status, body) =>
  diagnoseResponse(target, status, typeof body === "string" ? body : JSON.stringify(body));
const error = (message, rest = {}) => ({ error: { message, ...rest } });

test.each([
  [200, error("no balance"), "no_balance"],
  [429, error("You exceeded your current quota", { code: "insufficient_quota" }), "no_balance"],
  [403, error("用户额度不足"), "no_balance"],
  [200, { base_resp: { status_code: 1008, status_msg: "insufficient balance" } }, "no_balance"],
  [200, { choices: [] }, "no_choices"],
  [200, error("slow down", { code: 429 }), "rate_limit"],
  [429, error("Rate limit reached for model m-1; the maximum context is not the issue"), "rate_limit"],
  [401, "Unauthorized", "key_rejected"],
  [400, [error("API key not valid.")], "key_rejected"],
  [403, error("region"), "forbidden"],
  [503, error("x", { code: "model_not_found" }), "unknown_model"],
  [503, error("当前分组 default 下对于模型 m-1 无可用渠道"), "unknown_model"],
  [404, { error: 'model "m-1" not found, try pulling it first' }, "unknown_model"],
  [400, error("Model Not Exist"), "unknown_model"],
  [404, { detail: "Not Found" }, "wrong_base_url"],
  [400, { object: "error", message: "This model's maximum context length is 4096 tokens." }, "context_overflow"],
  [400, error("prompt is too long: 210000 tokens"), "context_overflow"],
  [400, error("This model does not support temperature"), "request_rejected"],
  [502, "<html><title>502 Bad Gateway</title>", "server_error"],
])("%i with %j is %s", (status, body, code) => expect(diagnose(status, body).code).toBe(code));

test("a web page is called one, with the URL used and the likely right one", () => {
  const { problem, fix } = diagnose(200, "<!doctype html><title>Console</title>");
  expect(problem).toMatch(/This is a web page.*http:\/\/gw.test\/v1\/chat\/completions/);
  expect(fix).toContain("http://gw.test/api");
});

test("an OAuth error says to use an API key", () => {
  expect(diagnose(400, { error: "invalid_grant" }).message).toContain("This endpoint wants OAuth; use an API key");
});

test("the excerpt is short, plain and without the key, and the fix quotes nothing", () => {
  const { problem, fix } = diagnose(
    401,
    error(`MARK\u001b[2J ${apiKey} ${"x ".repeat(135)}${apiKey} ${"y".repeat(9000)}`),
  );
  expect(problem).toContain("MARK");
  expect(problem).not.toMatch(/plain-|\p{Cc}/u);
  expect(problem.length).toBeLessThan(500);
  expect(fix).not.toContain("MARK");
});
