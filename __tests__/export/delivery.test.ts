import { appendFileSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { exportRuns } from "../../src/export/index.js";
import { settingsFrom } from "../../src/settings/load-settings.js";
import { receiver } from "./receiver.js";
import { manyRuns, runLines, traceWith } from "./samples.js";

const send = (file, { url }, options = {}) => exportRuns({ traces: [file], endpoint: url, env: {}, ...options });
const shown = ({ spans }) => spans.map(({ name, status }) => `${name}: ${status}`);

test("each destination gets a run once, whether its file or its folder is named", async () => {
  const [one, other] = [await receiver(), await receiver()];
  const file = traceWith(runLines());
  expect(await send(file, one)).toMatchObject({ runs: 1, spans: 2, failure: null });
  appendFileSync(file, runLines().join(""));
  expect(await send(dirname(file), one)).toMatchObject({ runs: 1, already_sent: 1 });
  expect(await send(file, one)).toMatchObject({ runs: 0, already_sent: 2 });
  expect(one.spans).toHaveLength(4);
  expect((await send(file, other)).runs).toBe(2);
  expect((await send(file, one, { env: { OTEL_EXPORTER_OTLP_HEADERS: "project=b" } })).runs).toBe(2);
  expect((await send(file, one, { again: true })).runs).toBe(2);
});

test("runs that were rotated away between two exports are sent, also one that was split", async () => {
  const backEnd = await receiver();
  const file = traceWith(runLines());
  const config = settingsFrom({ tracing: { trace_file: file } }, { file: null, root: "/" });
  await send(file, backEnd);
  const split = runLines();
  appendFileSync(file, [...runLines(), ...split.slice(0, 2)].join(""));
  renameSync(file, `${file}.1`);
  writeFileSync(file, split.slice(2).join(""));
  expect(await send(file, backEnd, { traces: [], config })).toMatchObject({ runs: 2, spans: 4, already_sent: 1 });
  // Only the split run's end is left, which must not pass for a new run.
  writeFileSync(`${file}.1`, "");
  expect((await send(file, backEnd, { traces: [], config })).spans).toBe(0);
});

test("the record of what was sent forgets deleted runs, but not those of a file that was named", async () => {
  const backEnd = await receiver();
  const kept = runLines().join("");
  const file = traceWith(manyRuns(20), kept);
  const [other, state] = ["other.jsonl", ".decision-tracer-export"].map((name) => join(dirname(file), name));
  const config = settingsFrom({ tracing: { trace_file: file } }, { file: null, root: "/" });
  const configured = (options = {}) => send(file, backEnd, { traces: [], config, ...options });
  const entries = () => {
    const name = readdirSync(state).find((one) => one.endsWith(".sent"));
    return readFileSync(join(state, name), "utf8").trim().split("\n").length;
  };
  writeFileSync(other, runLines().join(""));
  await send(other, backEnd);
  await configured();
  await configured({ run: JSON.parse(kept.split("\n")[0]).trace_id });
  await send(other, backEnd);
  expect(entries()).toBe(22);
  writeFileSync(file, kept);
  expect(await configured()).toMatchObject({ runs: 0, already_sent: 1 });
  expect(entries()).toBe(2);
  expect(await send(dirname(file), backEnd)).toMatchObject({ runs: 0, already_sent: 2 });
  for (let round = 0; round < 10; round++) await configured({ again: true });
  expect(entries()).toBeLessThanOrEqual(5);
});

test("a run under way waits for its end, and one that has long been silent goes as unfinished", async () => {
  const backEnd = await receiver();
  const live = runLines();
  const file = traceWith(runLines({ minutesAgo: 61 }).slice(0, 2), live.slice(0, 2));
  expect(await send(file, backEnd)).toMatchObject({ runs: 1, under_way: 1 });
  expect(backEnd.spans[0].attributes["decision_tracer.status"]).toBe("unfinished");
  appendFileSync(file, live.slice(2).join(""));
  expect(await send(file, backEnd)).toMatchObject({ runs: 1, under_way: 0, already_sent: 1 });
  expect(backEnd.spans.map(({ status }) => status)).toEqual(["error", "error", "ok", "ok"]);
});

test.each([
  ["ends", (lines) => lines[3], {}, "ok"],
  ["never ends", () => "", { waitMinutes: 0 }, "error"],
])("a step that outlives its run and %s follows by itself, once", async (_, rest, options, status) => {
  const backEnd = await receiver();
  const lines = runLines({ late: true });
  const file = traceWith(lines.slice(0, 3));
  expect(await send(file, backEnd)).toMatchObject({ spans: 1, under_way: 1 });
  appendFileSync(file, rest(lines));
  await send(file, backEnd, options);
  await send(file, backEnd, options);
  expect(shown(backEnd)).toEqual(["invoke_agent: ok", `execute_tool lookup: ${status}`]);
});

test("a busy back end is asked again, and a request that is too large is split", async () => {
  const backEnd = await receiver(({ spans }, number) => {
    if (number === 1) return { status: 503, headers: { "retry-after": "0" } };
    return spans.length > 3 ? { status: 413 } : undefined;
  });
  expect(await send(traceWith(manyRuns(5)), backEnd)).toMatchObject({ runs: 5, refused: [], failure: null });
  expect(backEnd.spans).toHaveLength(10);
});

const PARTIAL_SUCCESS = Buffer.from([0x0a, 0x07, 0x08, 0x01, 0x12, 0x03, ...Buffer.from("bad")]);

test.each([
  [{ status: 400, body: "bad" }, "it answered 400 (bad)."],
  [{ body: PARTIAL_SUCCESS }, "it rejected 1 of the spans. bad"],
])("a refused batch is not counted as sent, and its bad run keeps no other out", async (reply, reason) => {
  const backEnd = await receiver(({ spans }) =>
    spans.some((span) => span.attributes["input.value"] === "x") ? reply : undefined,
  );
  const bad = runLines({ task: "x" });
  const file = traceWith(runLines(), bad, runLines());
  expect(await send(file, backEnd)).toMatchObject({ runs: 0, refused: { length: 3 } });
  expect(await send(file, backEnd)).toMatchObject({
    runs: 2,
    refused: [{ trace_id: JSON.parse(bad[0]).trace_id, reason }],
  });
});

test("what a back end accepted just before it died is sent again", async () => {
  const backEnd = await receiver((_, number) => (number === 2 ? "die" : undefined));
  const file = traceWith(manyRuns(300));
  expect(await send(file, backEnd)).toMatchObject({ runs: 0, failure: { code: "export_unreachable" } });
  await backEnd.revive();
  expect(await send(file, backEnd)).toMatchObject({ runs: 300, failure: null });
});

test.each([
  [{ headers: { "content-type": "text/html" }, body: "<html>Sign in</html>" }, "not_otlp", "not as an OTLP"],
  [{ status: 401, body: "Wrong key hunter2hunter2" }, "export_failed", "401 (Wrong key …)"],
  [{ status: 307, headers: { location: "/login" } }, "export_failed", "307"],
])("an answer that is no receipt stops the export and loses nothing", async (reply, code, problem) => {
  const backEnd = await receiver((_, number) => (number === 1 ? reply : undefined));
  const file = traceWith(runLines());
  const env = { OTEL_EXPORTER_OTLP_HEADERS: "authorization=Bearer hunter2hunter2" };
  expect((await send(file, backEnd, { env })).failure).toMatchObject({
    code,
    problem: expect.stringContaining(problem),
  });
  expect((await send(file, backEnd, { env })).runs).toBe(1);
});

test("the standard variables choose the address, headers, compression and resource", async () => {
  const { url, requests } = await receiver();
  const traces = [traceWith(runLines())];
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `${url}/otel/`,
    OTEL_EXPORTER_OTLP_HEADERS: "Authorization=Basic%20YQ==, team = a",
    OTEL_EXPORTER_OTLP_TRACES_HEADERS: "Team=b",
    OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
    OTEL_RESOURCE_ATTRIBUTES: "service.name=x,region=上海",
    OTEL_SERVICE_NAME: "shop",
  };
  await exportRuns({ traces, env });
  await exportRuns({ traces, env: { ...env, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${url}/own` } });
  await exportRuns({ traces, env, endpoint: `${url}/v1/traces` });
  expect(requests.map(({ path }) => path)).toEqual(["/otel/v1/traces", "/own", "/v1/traces"]);
  expect(requests[0].headers).toMatchObject({ authorization: "Basic YQ==", team: "b", "content-encoding": "gzip" });
  expect(requests[0].resource).toEqual({ "service.name": "shop", region: "上海" });
});

test("a back end that says nothing is given up at the timeout", async () => {
  const backEnd = await receiver(() => new Promise(() => {}));
  const { failure } = await send(traceWith(runLines()), backEnd, { env: { OTEL_EXPORTER_OTLP_TIMEOUT: "20" } });
  expect(failure.fix).toContain("OTEL_EXPORTER_OTLP_TIMEOUT");
});

test.each([
  ["PROTOCOL", "grpc", "Only http/protobuf"],
  ["TIMEOUT", "10s", "milliseconds"],
  ["COMPRESSION", "zstd", "gzip or none"],
  ["HEADERS", "Authorization: Bearer k", "key=value"],
])("OTEL_EXPORTER_OTLP_%s=%s is a clear error", async (name, value, fix) => {
  const env = { [`OTEL_EXPORTER_OTLP_${name}`]: value };
  await expect(send(traceWith(runLines()), await receiver(), { env })).rejects.toThrow(fix);
});
