import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { afterEach, expect, jest, test } from "@jest/globals";
import { serveViewer } from "../../src/viewer/index.js";
import { CLI, cli } from "../support/cli.js";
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

const runsAt = async (url) => JSON.parse(gunzipSync((await get(`${url}data`)).body))?.runs.length;

test("started before the first run, it waits, and then follows the file of every day", async () => {
  const root = scratch({ "settings.toml": '[tracing]\ntrace_file = "logs/{date}.jsonl"' });
  const child = spawn(process.execPath, [CLI, "view", "--no-open", "--port", "0", "--config", "settings.toml"], {
    cwd: root,
    env: {},
  });
  try {
    const url = String(await once(child.stdout, "data")).trim();
    expect(await runsAt(url)).toBeUndefined();
    mkdirSync(join(root, "logs"));
    writeFileSync(join(root, "logs/2027-01-01.jsonl"), line("one day"));
    expect(await runsAt(url)).toBe(1);
    writeFileSync(join(root, "logs/2027-01-02.jsonl"), line("the next"));
    while ((await runsAt(url)) !== 2) await setTimeout(50);
  } finally {
    child.kill("SIGINT");
  }
});

test("a named folder may be empty, but a wrong name or a missing run is an error", async () => {
  const folder = scratch();
  viewers.push(await serveViewer(folder));
  expect(await runsAt(viewers[0].url)).toBeUndefined();
  await expect(serveViewer(join(folder, "typo"))).rejects.toMatchObject({ code: "trace_not_found" });
  await expect(serveViewer(folder, { run: "3f2a" })).rejects.toMatchObject({ code: "no_runs" });
});

test.each([
  ["succeeds", line("more"), 200],
  ["fails", "not a trace\n", 503],
])("after a read that %s, the server rests three times as long", async (_, content, status) => {
  const { url, file } = await serve();
  let now = 0;
  // The clock is read as a request begins, and again after the traces: a read takes a second.
  const clock = jest
    .spyOn(performance, "now")
    .mockReturnValueOnce(0)
    .mockImplementation(() => now);
  try {
    now = 1000;
    writeFileSync(file, content);
    const first = await get(`${url}data`);
    expect(first.status).toBe(status);
    writeFileSync(file, line("a") + line("b"));
    now = 3999;
    expect((await get(`${url}data`)).body).toEqual(first.body);
    now = 4000;
    expect(await runsAt(url)).toBe(2);
  } finally {
    clock.mockRestore();
  }
});

test("--port is read alike by view and proxy, and does not go with --out", async () => {
  const cases = [
    [["view", "--port", "99999"], "from 0 to 65535"],
    [["proxy", "--port", "99999"], "from 0 to 65535"],
    [["view", "--port", "8000", "--out", "r.html"], "cannot be used with"],
  ];
  for (const [args, words] of cases) {
    const { code, stderr } = await cli(args, { cwd: scratch() });
    expect([code, stderr.replace(/\s+/g, " ")]).toEqual([2, expect.stringContaining(words)]);
  }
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
