import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach } from "@jest/globals";
import { auditTraces } from "../../src/audit/audit-traces.js";
import { startProxy } from "../../src/proxy/index.js";
import { loadRuns } from "../../src/read/read-runs.js";
import { startScriptedGateway } from "../../src/testing/index.js";
import { rawGateway } from "../support/raw-gateway.js";
import { scratch } from "../support/scratch.js";

const open = [];
afterEach(() => Promise.all(open.splice(0).map((server) => server.close())));

export const user = (content) => ({ role: "user", content });

/** A proxy in front of the gateway that `config` names, and ways to call it and to read what it wrote. */
export async function proxyTo(config, options = {}) {
  const file = join(scratch(), "trace.jsonl");
  const proxy = await startProxy({ config, traceFile: file, ...options });
  open.push(proxy);
  const post = (body, { headers = {}, ...init } = {}) =>
    fetch(`${proxy.url}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify({ model: "scripted", messages: [user("Hello")], ...body }),
      ...init,
    });
  return {
    proxy,
    file,
    post,
    /** The assistant's message. */
    ask: async (messages, headers = {}, rest = {}) =>
      (await (await post({ messages, ...rest }, { headers })).json()).choices?.[0].message,
    text: () => readFileSync(file, "utf8"),
    runs: () => loadRuns(file),
    audit: (more = {}) => auditTraces(file, { config, ...more }),
  };
}

export async function proxied(script, options = {}) {
  const gateway = await startScriptedGateway({ models: { scripted: script } });
  open.push(gateway);
  return { gateway, ...(await proxyTo(gateway.settings(), options)) };
}

export async function rawProxied(answer, options = {}, api = {}) {
  const gateway = await rawGateway(answer, api);
  return { gateway, ...(await proxyTo(gateway.config, options)) };
}

/** A run in few words: each decision as `model`, and each tool step as its call and result. */
export const outline = (run) =>
  run.steps.map((step) => (step.type === "tool_call" ? `${step.tool} ${step.input} → ${step.output}` : "model"));
