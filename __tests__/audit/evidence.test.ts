import { createHash } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "@jest/globals";
import { RunnableLambda } from "@langchain/core/runnables";
import fc from "fast-check";
import { createAgent, FakeToolCallingModel } from "langchain";
import { auditTraces } from "../../src/audit/audit-traces.js";
import { DecisionTracer } from "../../src/handler.js";
import { generateKeyPair } from "../../src/settings/keys.js";
import { settingsFrom } from "../../src/settings/load-settings.js";
import { cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { keyTool } from "../support/traced.js";

const keys = generateKeyPair({ folder: scratch() });
const otherKeys = generateKeyPair({ folder: scratch() });

/** Three runs of nine lines each, from one writer. */
async function record(signingKey) {
  const traceFile = join(scratch(), "trace.jsonl");
  for (const messages of ["一", "two", "three"]) {
    const model = new FakeToolCallingModel({ toolCalls: [[{ name: "lookup", args: { key: "a" }, id: "c" }], []] });
    await createAgent({ model, tools: [keyTool("lookup", () => "paid 100")] }).invoke(
      { messages },
      { callbacks: [new DecisionTracer({ traceFile, signingKey })] },
    );
  }
  return readFileSync(traceFile, "utf8").trimEnd().split("\n");
}

const folder = scratch();
async function audited(content, options = {}) {
  const file = join(folder, "trace.jsonl");
  writeFileSync(file, Array.isArray(content) ? `${content.join("\n")}\n` : content);
  return summary(await auditTraces(file, { publicKey: keys.public_key_file, onProblem: () => {}, ...options }));
}
const summary = (audit) => ({ ...audit, ...Object.fromEntries(audit.checks.map((check) => [check.id, check])) });
const HOLDS = { ok: true, intact: { status: "pass" }, signed: { status: "pass" }, complete: { status: "pass" } };

/** What a forger without the key can do: make every hash fit again. */
function rehashed(all) {
  const heads = new Map();
  return all.map((line) => {
    const { trace_id } = JSON.parse(line);
    const body = line.slice(0, line.lastIndexOf(',"hash"'));
    heads.set(
      trace_id,
      createHash("sha256")
        .update((heads.get(trace_id) ?? "") + body)
        .digest("hex"),
    );
    return `${body},"hash":"${heads.get(trace_id)}"}`;
  });
}

let lines;
let secondWriter;
beforeAll(async () => {
  lines = await record(keys.private_key_file);
  secondWriter = await record(readFileSync(keys.private_key_file, "utf8").replaceAll("\n", "\\n"));
});
const check = (property) => fc.assert(property, { seed: 20270102, numRuns: 150 });

describe("what fails", () => {
  test("any change to any byte of a signed run", () =>
    check(
      fc.asyncProperty(fc.nat(), fc.nat(255), fc.constantFrom("set", "insert", "delete"), async (place, byte, how) => {
        const bytes = [...Buffer.from(lines.slice(0, 9).join("\n"))];
        const at = place % bytes.length;
        // Another line end is no change of content.
        fc.pre(how === "delete" || (![10, 13].includes(byte) && (how === "insert" || byte !== bytes[at])));
        bytes.splice(at, how === "insert" ? 0 : 1, ...(how === "delete" ? [] : [byte]));
        const result = await audited(Buffer.from(bytes)).catch((error) => ({
          ok: false,
          intact: { status: error.code === "newer_format" ? "fail" : error },
        }));
        expect([result.ok, result.intact.status]).toEqual([false, "fail"]);
      }),
    ));

  test("any line dropped, repeated or moved, which is named", () =>
    check(
      fc.asyncProperty(fc.nat(8), fc.nat(8), fc.constantFrom("drop", "repeat", "move"), async (from, to, how) => {
        fc.pre(how !== "move" || from !== to);
        const changed = lines.slice(0, 9);
        if (how !== "repeat") changed.splice(from, 1);
        if (how !== "drop") changed.splice(to, 0, lines[from]);
        expect(await audited(changed)).toMatchObject({
          intact: {
            status: "fail",
            findings: expect.arrayContaining([expect.objectContaining({ line: expect.any(Number) })]),
          },
          signed: { status: "fail" },
        });
      }),
    ));

  test("any edit with its hashes recomputed, by the signature alone", () =>
    check(
      fc.asyncProperty(fc.nat(8), async (index) => {
        const forged = rehashed(lines.slice(0, 9).with(index, lines[index].replace(/"timestamp":\d/, '"timestamp":2')));
        expect(await audited(forged)).toMatchObject({ intact: { status: "pass" }, signed: { status: "fail" } });
      }),
    ));

  test("an edit names its line and nothing else", async () => {
    const { intact, runs } = await audited(lines.with(13, lines[13].replace("paid 100", "paid 900")));
    expect(intact.findings).toMatchObject([{ line: 14, text: expect.stringContaining("Event 5 (tool_end)") }]);
    expect(runs.map(({ checks }) => checks.intact)).toEqual(["pass", "fail", "pass"]);
  });

  test("another key, no key, and a line added after the seal", async () => {
    expect((await audited(await record(otherKeys.private_key_file))).signed.findings[0].text).toContain("another key");
    expect((await audited(await record(undefined))).signed.findings[0].text).toContain("not signed");
    const added = lines[4].replace('"step":5', '"step":10');
    expect((await audited(rehashed([...lines.slice(0, 9), added]))).signed.status).toBe("fail");
  });

  test("hashes taken off, and a run in another format slipped in", async () => {
    expect((await audited(lines.map((line) => line.replace(/,"hash":"\w+"/, "")))).intact.status).toBe("fail");
    expect(await audited([...lines, JSON.stringify({ messages: [{ role: "user", content: "x" }] })])).toMatchObject({
      intact: { status: "fail" },
      signed: { status: "fail" },
    });
  });

  test("a line without a hash that readers take for part of a run, wherever it stands", async () => {
    const own = lines.slice(0, 9);
    const run = JSON.parse(own[0]).trace_id;
    const added = own[4].replace("paid 100", "paid 900").replace(/,"hash":"\w+"/, "");
    const FAILS = { ok: false, runs: [{ checks: { intact: "fail", signed: "fail" } }] };
    expect(await audited(own.toSpliced(4, 0, added), { run })).toMatchObject(FAILS);
    expect(await audited(own.with(4, added + own[4]), { run })).toMatchObject(FAILS);
    for (const line of [added, added.replace("trace_id", "trace\\u005fid")]) {
      const files = scratch({ "a.jsonl": line, "b.jsonl": own.join("\n") });
      expect(await auditTraces(files, { publicKey: keys.public_key_file })).toMatchObject(FAILS);
    }
  });

  test("a secret in the chosen run, though it is a log among chained runs", async () => {
    const log = JSON.stringify({ messages: [{ role: "user", content: `sk-${"a1B2c3D4e5".repeat(4)}` }] });
    const run = (await audited([...lines, log])).runs.at(-1).trace_id;
    expect((await audited([...lines, log], { run })).secrets.findings).toMatchObject([{ line: 28 }]);
  });

  test("a run removed from the middle, but not from the start", async () => {
    expect((await audited(lines.toSpliced(9, 9))).intact.findings).toMatchObject([
      { text: expect.stringContaining("a run was removed") },
    ]);
    expect(await audited(lines.slice(9))).toMatchObject(HOLDS);
  });

  test("a cut-off tail, against a digest that a grown file still passes", async () => {
    const { digest } = await audited(lines.slice(0, 18));
    expect(await audited(lines.slice(0, 9))).toMatchObject(HOLDS);
    expect(await audited(lines.slice(0, 9), { digest })).toMatchObject({ ok: false, intact: { status: "fail" } });
    expect(await audited(lines.join("\r\n"), { digest })).toMatchObject(HOLDS);
  });
});

describe("what holds", () => {
  test("any line ends, any interleaving of writers, and any one run picked out", () =>
    check(
      fc.asyncProperty(
        fc.array(fc.boolean(), { minLength: 54, maxLength: 54 }),
        fc.constantFrom("\n", "\r\n", "\n\n"),
        fc.option(fc.nat(26)),
        async (turns, end, pick) => {
          const [a, b] = [[...lines], [...secondWriter]];
          const mixed = turns.map((first) => ((first && a.length > 0) || b.length === 0 ? a : b).shift());
          const kept = pick === null ? mixed : mixed.filter((line) => line.includes(JSON.parse(lines[pick]).trace_id));
          expect(await audited(`\ufeff${kept.join(end)}`)).toMatchObject(HOLDS);
        },
      ),
    ));

  test("a run split by rotation, in either order, beside a compressed copy", async () => {
    const [early, late] = [lines.slice(0, 13).join("\n"), lines.slice(13).join("\n")];
    const split = scratch({ "a.jsonl": late, "b.jsonl": early, "c.jsonl.gz": gzipSync(early) });
    expect(summary(await auditTraces(split, { publicKey: keys.public_key_file }))).toMatchObject(HOLDS);
  });

  test("after a crash, the half line is named and the run glued to it is sound", async () => {
    const { intact, runs } = await audited([
      ...lines.slice(0, 4),
      lines[4].slice(0, 120) + secondWriter[0],
      ...secondWriter.slice(1, 9),
    ]);
    expect(intact.findings).toMatchObject([{ line: 5, trace_id: null }]);
    expect(runs.map(({ checks }) => [checks.intact, checks.complete])).toEqual([
      ["not_checked", "fail"],
      ["pass", "pass"],
    ]);
  });

  test("without a public key nothing counts as signed, and a log in another format has no chain to check", async () => {
    expect((await audited(lines, { publicKey: undefined })).signed.status).toBe("not_checked");
    const log = JSON.stringify({
      messages: [
        { role: "user", content: "x" },
        { role: "assistant", content: "y" },
      ],
    });
    expect((await audited([log], { publicKey: undefined })).intact.status).toBe("not_checked");
  });
});

test("a secret is found by line and never repeated, and the settings can lower the item", async () => {
  const secret = `ghp_${"a1B2c3D4e".repeat(4)}`;
  const leaky = rehashed(lines.slice(0, 9).with(4, lines[4].replace("paid 100", `paid\\n${secret}`)));
  const result = await audited(leaky, { publicKey: undefined });
  expect(result).toMatchObject({ ok: false, secrets: { status: "fail", findings: [{ line: 5 }] } });
  expect(JSON.stringify(result)).not.toContain(secret);
  const config = settingsFrom({ audit: { secrets: "warn", model: "off" } }, { file: null, root: folder });
  expect(await audited(leaky, { publicKey: undefined, config })).toMatchObject({
    ok: true,
    secrets: { status: "warn" },
    model: { status: "not_checked" },
  });
});

test("keygen, a signed run and the report's own command work together", async () => {
  const [home, cwd] = [scratch(), scratch({ ".git/HEAD": "" })];
  const made = JSON.parse((await cli(["keygen", "--json"], { cwd, env: { HOME: home } })).stdout);
  if (process.platform !== "win32") expect(statSync(made.private_key_file).mode & 0o777).toBe(0o600);
  expect(await cli(["keygen"], { cwd, env: { HOME: home } })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("holds a key already"),
  });
  expect(await cli(["keygen", "--out", "keys"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("inside a git repository"),
  });

  const traceFile = join(cwd, "trace.jsonl");
  await RunnableLambda.from(String).invoke("Say | hi", {
    callbacks: [new DecisionTracer({ traceFile, signingKey: made.private_key_file })],
  });
  const report = await cli(["audit", traceFile, "--public-key", made.public_key_file, "--markdown"], { cwd });
  expect(report.stdout).toMatch(/# Audit report.*\| signed \| pass \|.*Task: Say \\\| hi.*How to verify/s);
  const verify = /^decision-tracer (audit .*)$/m.exec(report.stdout)[1].split(" ");
  writeFileSync(join(cwd, "signing-key.pub.pem"), readFileSync(made.public_key_file));
  expect((await cli(verify, { cwd })).code).toBe(0);
  writeFileSync(join(cwd, "signing-key.pub.pem"), readFileSync(otherKeys.public_key_file));
  expect((await cli(verify, { cwd })).code).toBe(1);
});
