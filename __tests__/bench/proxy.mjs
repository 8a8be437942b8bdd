// What the proxy adds to a call, and whether it holds many streams.
//   npm run build && node __tests__/bench/proxy.mjs
// The client, the proxy and a scripted gateway that answers at once are three processes on loopback.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { Agent, createServer, request } from "node:http";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { startProxy } from "../../dist/proxy/index.js";
import { loadRuns } from "../../dist/read/read-runs.js";
import { settingsFrom } from "../../dist/settings/load-settings.js";

const [TRIES, PAIRS, STREAMS, WAVES, PIECES] = [5, 400, 200, 50, 50];
const event = (delta, finish_reason = null) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;

async function gateway() {
  const held = [];
  const server = createServer(async (asked, response) => {
    const { stream, model } = JSON.parse(await text(asked));
    const message = { role: "assistant", content: "Done." };
    if (!stream) return response.end(JSON.stringify({ model, choices: [{ message, finish_reason: "stop" }] }));
    response.writeHead(200, { "content-type": "text/event-stream" }).write(event(message));
    if (model === "scripted-wave") {
      // No stream goes on until all of its wave are open.
      await new Promise((resolve) => held.push(resolve) === STREAMS && held.splice(0).map((release) => release()));
      for (let piece = 0; piece < PIECES; piece++) await pause(10, response.write(event({ content: " word" })));
    } else await pause(2);
    response.end(`${event({}, "stop")}data: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  process.send(`http://127.0.0.1:${server.address().port}/v1`);
}

async function proxy(base_url, traceFile) {
  const config = settingsFrom({ api: { base_url } }, { file: null, root: tmpdir() });
  process.send((await startProxy({ config, traceFile })).url);
  process.on("message", () => {
    const { user, system } = process.cpuUsage();
    const cpuMs = (user + system) / 1000;
    globalThis.gc();
    process.send({ ...process.memoryUsage(), cpuMs });
  });
}

/** A 20 kB request that the proxy has never seen, so that all of it is redacted and stored. */
function body(model, stream) {
  const prose = (bytes) =>
    `${randomUUID()} ${"The kettle in order 1042 left the depot on Monday, and 客户 has asked twice. ".repeat(bytes / 79)}`;
  const parameters = { type: "object", properties: { order: { type: "string", description: "The order's number." } } };
  const tools = [1, 2, 3, 4].map((n) => ({ type: "function", function: { name: `tool_${n}`, parameters } }));
  const messages = Array.from({ length: 11 }, (_, at) => ({
    role: at % 2 ? "assistant" : "user",
    content: prose(1740),
  }));
  return Buffer.from(JSON.stringify({ model, stream, tools, messages }));
}

const agent = new Agent({ keepAlive: true });

function call(url, bytes) {
  return new Promise((resolve, reject) => {
    const start = performance.now();
    const headers = { authorization: "Bearer bench-key-27182818" };
    const sent = request(`${url}/chat/completions`, { method: "POST", agent, headers }, (response) => {
      let first;
      response.on("data", () => {
        first ??= performance.now() - start;
      });
      response.on("end", () => resolve({ first, whole: performance.now() - start })).on("error", reject);
    });
    sent.on("error", reject).end(bytes);
  });
}

async function main() {
  const folder = mkdtempSync(join(tmpdir(), "proxy-bench-"));
  const file = join(folder, "trace.jsonl");
  const children = [];
  const answer = async (child) => (await once(child, "message"))[0];
  const start = (...args) => children[children.push(fork(process.argv[1], args, { execArgv: ["--expose-gc"] })) - 1];
  const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];
  try {
    const direct = await answer(start("gateway"));
    const child = start("proxy", direct, file);
    const proxied = await answer(child);
    console.log(
      `${cpus().length} cores, Node ${process.version}, a request of ${body("scripted", false).length} bytes`,
    );
    for (const [name, stream, moment] of [
      ["whole reply", false, "whole"],
      ["first streamed byte", true, "first"],
    ]) {
      const added = [];
      for (let attempt = 0; attempt < TRIES; attempt++) {
        const times = [[], []];
        for (let pair = 0; pair < PAIRS; pair++)
          for (const [at, url] of [direct, proxied].entries())
            times[at].push((await call(url, body("scripted", stream)))[moment]);
        added.push((median(times[1]) - median(times[0])).toFixed(2));
      }
      console.log(`${name}: ms added at the median, by try: ${added.join(", ")} (load ${loadavg()[0].toFixed(1)})`);
    }

    child.send("measure");
    const cpuMs = (await answer(child)).cpuMs / (2 * TRIES * PAIRS);
    console.log(`the proxy's processor time, start-up included: ${cpuMs.toFixed(2)} ms a call`);

    const memory = [];
    for (let wave = 0; wave < WAVES; wave++) {
      await Promise.all(Array.from({ length: STREAMS }, () => call(proxied, body("scripted-wave", true))));
      if (wave % 5 < 4) continue;
      child.send("measure");
      memory.push(await answer(child));
    }
    for (const kind of ["heapUsed", "rss"])
      console.log(
        `${kind} after every fifth wave, MB: ${memory.map((usage) => (usage[kind] / 1e6).toFixed(1)).join(" ")}`,
      );
    const runs = await loadRuns(file);
    const whole = runs.filter(({ final_output }) => final_output === `Done.${" word".repeat(PIECES)}`);
    assert.equal(whole.length, STREAMS * WAVES);
    assert.equal(runs.filter(({ status }) => status === "ok").length, STREAMS * WAVES + 2 * TRIES * PAIRS);
    console.log(`${WAVES} waves of ${STREAMS} streams: ${whole.length} recorded whole, of ${runs.length} runs in all`);
  } finally {
    for (const child of children) child.kill();
    agent.destroy();
    rmSync(folder, { recursive: true });
  }
}

const [role = "main", ...args] = process.argv.slice(2);
await { main, gateway, proxy }[role](...args);
