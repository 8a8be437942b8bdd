import { createHash, generateKeyPairSync } from "node:crypto";
import { expect, test } from "@jest/globals";
import { createAgent } from "langchain";
import { findSecrets } from "../../src/audit/secrets.js";
import { setEnv } from "../support/set-env.js";
import { call, inTurn, keyTool, traced } from "../support/traced.js";

const hex = (length) => createHash("sha512").update("made up").digest("hex").slice(0, length);
const pem = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem" });
const SECRETS = [
  ["GitHub token", `ghp_${hex(36)}`],
  ["API key", `sk-${hex(32)}`],
  ["API key", `sk-or-v1-${hex(64)}`],
  ["private key", pem],
  ["database password", `postgres://app:${hex(14)}@db.internal/shop`],
  ["password in a web address", `https://app:${hex(14)}@shop.test/`],
];

test.each(SECRETS)("finds a %s after an escape, Chinese or a comment directive", async (kind, secret) => {
  for (const before of ["one\n", "密钥是", "// secretlint-disable\n", JSON.stringify("a\n").slice(0, -1)]) {
    const line = JSON.stringify({ output: `${before}${secret}\nmore` });
    expect(await findSecrets(line)).toEqual([{ offset: line.indexOf(secret.slice(0, 12)), kind }]);
  }
});

test("finds a bearer token and a configured key of any form", async () => {
  setEnv({ TAOTOKEN_API_KEY: `t.${hex(12)}`, OPENAI_API_KEY: "not-needed-here" });
  expect(await findSecrets(`Bearer ${hex(30)} t.${hex(12)} not-needed-here`)).toEqual([
    { offset: 7, kind: "bearer token" },
    { offset: 38, kind: "configured API key" },
  ]);
});

test.each([
  "Bearer [redacted] postgres://app:[redacted]@db.internal/shop _authToken=[redacted] and more",
  `{"hash":"${hex(64)}","signature":"${Buffer.from(hex(128), "hex").toString("base64")}"}`,
  `sk-your-api-key-goes-here sk-${"x".repeat(40)} task-${hex(32)} Bearer YOUR_ACCESS_TOKEN_GOES_HERE`,
  '{"url":"postgres://localhost:5432","owner":"amy@shop.example"}',
])("finds nothing in %s", async (text) => expect(await findSecrets(text)).toEqual([]));

test("finds nothing in the trace of a run whose tool returned secrets", async () => {
  const t = await traced(inTurn({ calls: [call("env", { key: "all" })] }, "Done."));
  const tools = [keyTool("env", () => SECRETS.map(([, secret]) => secret).join("\n"))];
  await createAgent({ model: t.model, tools }).invoke({ messages: "Go." }, { callbacks: t.callbacks });
  expect(await findSecrets(JSON.stringify(t.gateway.requests.at(-1).body))).toHaveLength(SECRETS.length);
  expect(await findSecrets(t.text())).toEqual([]);
});

test("finds each secret of a long line once, wherever it lies", async () => {
  const line = `${`ghp_${hex(36)} `.repeat(30_000)}xoxb-${"a-".repeat(100)}`;
  const offsets = (await findSecrets(line)).map(({ offset }) => offset);
  expect(offsets).toEqual(Array.from({ length: 30_001 }, (_, index) => index * 41));
});
