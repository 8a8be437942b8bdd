import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { afterEach, expect, test } from "@jest/globals";
import { serveViewer } from "../../src/viewer/index.js";
import { CLI } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const line = (task) =>
  `${JSON.stringify({
    messages: [
      { role: "user", content: task },
      { role: "assistant", content: "Done." },
    ],
  })}\n`;
const viewers = [];
afterEach(() => Promise.all(viewers.splice(0).map((viewer) => viewer.close())));

async function serve() {
  const file = join(scratch({ "log.jsonl": line("first task"), "other.txt": "private" }), "log.jsonl");
  const viewer = await serveViewer(file);
  viewers.push(viewer);
  return { file, ...viewer };
}

async function get(url, options = {}) {
  const [response] = await once(request(url, options).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

test("only a GET with the token and a loopback Host is answered, and only for the page and its data", async () => {
  const { url } = await serve();
  const { origin, hostname, pathname, port } = new URL(url);
  expect(hostname).toBe("127.0.0.1");
  expect((await get(url)).body.toString()).toContain("default-src 'none'");
  expect((await get(url, { headers: { host: `localhost:${port}` } })).status).toBe(200);
  for (const host of ["example.test", "127.0.0.1.example.test", `example.test:${port}`])
    expect((await get(`${url}data`, { headers: { host } })).status).toBe(403);
  for (const path of ["/", "/data", `/${"0".repeat(32)}/data`, `${pathname}other.txt`, `${pathname}../other.txt`])
    expect((await get(origin, { path })).status).toBe(404);
  expect((await get(url, { method: "POST" })).status).toBe(405);
});

test("the address that a browser is started with works once", async () => {
  const { url, launchUrl } = await serve();
  expect(launchUrl).not.toContain(new URL(url).pathname);
  expect((await get(launchUrl)).headers.location).toBe(new URL(url).pathname);
  expect((await get(launchUrl)).status).toBe(404);
});

test("data is sent again only when the trace has changed", async () => {
  const { url, file } = await serve();
  const headers = { "x-version": (await get(`${url}data`)).headers["x-version"] };
  expect((await get(`${url}data`, { headers })).status).toBe(204);
  appendFileSync(file, line("second task"));
  expect(JSON.parse(gunzipSync((await get(`${url}data`, { headers })).body)).runs).toHaveLength(2);
});

test("a port that is taken gets a clear error", async () => {
  const { url, file } = await serve();
  await expect(serveViewer(file, { port: Number(new URL(url).port) })).rejects.toThrow("Choose another with --port");
});

test("view prints its address, starts a browser on it, and ends at Ctrl-C", async () => {
  const cwd = scratch({ "log.jsonl": line("a task") });
  for (const name of ["open", "xdg-open"])
    writeFileSync(join(cwd, name), '#!/bin/sh\necho "$1" > opened', { mode: 0o755 });
  const child = spawn(process.execPath, [CLI, "view", "log.jsonl"], { cwd, env: { PATH: cwd } });
  try {
    const [url] = await once(child.stdout, "data");
    const opened = () => readFileSync(join(cwd, "opened"), { encoding: "utf8", flag: "a+" }).trim();
    while (!opened()) await setTimeout(20);
    expect(new URL((await get(opened())).headers.location, opened()).href).toBe(String(url).trim());
    expect((await get(String(url).trim())).status).toBe(200);
  } finally {
    child.kill("SIGINT");
  }
  expect(await once(child, "close")).toEqual([0, null]);
});
