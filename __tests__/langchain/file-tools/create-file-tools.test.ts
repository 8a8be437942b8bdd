import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, describe, expect, test } from "@jest/globals";
import { AgentExecutor, createReactAgent } from "@langchain/classic/agents";
import { PromptTemplate } from "@langchain/core/prompts";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { FakeListChatModel } from "@langchain/core/utils/testing";
import { createAgent, FakeToolCallingModel } from "langchain";
import { createFileTools } from "../../../src/langchain/file-tools/create-file-tools.js";
import { settingsFrom } from "../../../src/settings/load-settings.js";

const top = mkdtempSync(join(tmpdir(), "file-tools-"));
afterAll(() => rmSync(top, { recursive: true }));

function workspace(files: Record<string, string>, settings = {}) {
  const root = mkdtempSync(join(top, "root-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  const tools = createFileTools({ root, config: settingsFrom(settings, { file: null, root }) });
  const [read, list, search] = tools.map(
    (tool) =>
      (args: object, config = {}) =>
        tool.invoke(args, config),
  );
  return { root, tools, read, list, search };
}

const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
const event = (payload: string) =>
  `{"step": 1, "timestamp": 1.5, "event": "chain_start", "payload": {"a": "${payload}"}}\n`;

describe("what is withheld", () => {
  const withheld = {
    ".env": "needle",
    ".ENV.local": "needle",
    ".git/config": "needle",
    "config/credentials.json.bak": "needle",
    id_rsa: "needle",
    "notes.txt": `needle\n${pem}`,
    "account.json": JSON.stringify({ needle: pem }),
    "logo.png": "needle\0",
    "logs/agent_trace.jsonl": "needle",
    "logs/agent_trace.jsonl.1": "needle",
    "logs/agent_trace.2025-01-01.jsonl.gz": "needle",
    "renamed.txt": `\ufeff\n${event("needle".repeat(50_000))}`,
    "a.findings.jsonl": "needle",
    "page.html": "<!-- decision-tracer:report -->needle",
  };
  const { root, read, list, search } = workspace({
    ...withheld,
    "logs/error.log": "a needle\n",
    "config/agent_settings.toml": "[api]",
  });
  writeFileSync(join(top, "outside.txt"), "needle");
  symlinkSync(join(top, "outside.txt"), join(root, "out.txt"));
  symlinkSync(top, join(root, "up"));
  symlinkSync(".env", join(root, "alias.txt"));
  symlinkSync("loop", join(root, "loop"));
  execFileSync("mkfifo", [join(root, "pipe")]);
  const others = ["../outside.txt", join(top, "outside.txt"), "out.txt", "up/outside.txt", "alias.txt", "loop", "pipe"];

  test.each([...Object.keys(withheld), ...others, "missing.txt", "logs", "a\0b"])("%j is refused", async (path) => {
    for (const result of [
      await read({ path }),
      await search({ query: "zzz", path: path === "logs" ? ".git" : path }),
    ]) {
      expect(result).toMatch(/^Error: /);
      expect(result).not.toMatch(/needle|file-tools-/);
    }
  });

  test("listing and search show only the ordinary files", async () => {
    expect(await list({ path: null })).toBe("config/\nlogs/");
    expect(await list({ path: "logs" })).toBe("logs/error.log (9 bytes)");
    expect(await search({ query: "NEEDLE" })).toBe("logs/error.log:1: a needle");
    expect(await read({ path: "config/agent_settings.toml" })).toBe("[api]");
  });

  test("a private key deep in a file is not paged into", async () => {
    const { read } = workspace({ "a.log": `${"line\n".repeat(20_000)}${pem}` });
    expect(await read({ path: "a.log", start_line: 20_002 })).toMatch(/^Error: .*private key/);
  });
});

describe("read_file", () => {
  test("a range says where it is and how to go on", async () => {
    const { read } = workspace({ a: "1\n2\n3" });
    expect(await read({ path: "a", start_line: "2", end_line: 2 })).toMatch(/^2\n\[Lines 2-2\..*start_line=3\.\]$/);
    expect(await read({ path: "a", start_line: 3, end_line: null })).toBe("3\n[Lines 3-3. End of file.]");
    expect(await read({ path: "a", start_line: 4 })).toMatch(/^Error: .*has 3 lines/);
  });

  test("following the notes gives the whole file", async () => {
    const text = Array.from({ length: 9000 }, (_, line) => `第 ${line} 行：连接超时\r\n`).join("");
    const { read } = workspace({ a: text });
    const pages = [];
    for (let start_line: string | undefined = "1"; start_line; ) {
      const page: string = await read({ path: "a", start_line });
      pages.push(page.slice(0, page.lastIndexOf("[")));
      start_line = /start_line=(\d+)/.exec(page)?.[1];
    }
    expect(pages.length).toBeGreaterThan(5);
    expect(pages.join("")).toBe(text);
  });

  test("a huge line is cut between characters, and search reaches the rest", async () => {
    const { read, search } = workspace({ a: `${"字".repeat(1e6)}needle${"字".repeat(1e3)}\nnext` });
    expect(await read({ path: "a" })).toMatch(/^字{10666}\n\[Line 1 is cut.*start_line=2\.\]$/);
    expect(await search({ query: "needle" })).toMatch(/^a:1: …字{150}needle字{150}…$/);
  });

  test("a 2 GB log gives its first page, stops when aborted, and ends a search in time", async () => {
    const { root, read, search } = workspace(
      { a: "line\n".repeat(20_000) },
      { harness: { tool_timeout_seconds: 0.1 } },
    );
    truncateSync(join(root, "a"), 2 ** 31);
    expect(await read({ path: "a" })).toMatch(/start_line=6401\.\]$/);
    await expect(read({ path: "a", start_line: 1e9 }, { signal: AbortSignal.timeout(10) })).rejects.toThrow(/abort/);
    expect(await search({ query: "needle" })).toMatch(/^\[Stopped after 0.05 s/);
  });
});

test("search takes its query literally, finds it across chunks, and marks a cut", async () => {
  const { search } = workspace({ a: `${"x\n".repeat(32_766)}(a.*b)\naxxb` });
  expect(await search({ query: "(a.*b)" })).toBe("a:32767: (a.*b)");
  expect(await search({ query: "x" })).toMatch(/a:50: x\n\[Cut after 50 matches/);
});

test("a long listing is cut and says so", async () => {
  const { list } = workspace(Object.fromEntries(Array.from({ length: 501 }, (_, name) => [name, ""])));
  expect(await list({})).toMatch(/\n\[Cut after 500 entries/);
});

test("a root that is no folder is an error at once", () => {
  expect(() => createFileTools({ root: join(top, "missing") })).toThrow(/is not a folder/);
});

describe("in an agent with a scripted model", () => {
  const { tools } = workspace({ "a.txt": "hello" });

  test("the schemas require only what has no default", () => {
    const schemas = tools.map((tool) => convertToOpenAITool(tool).function.parameters);
    expect(schemas.map((schema) => schema.required)).toEqual([["path"], undefined, ["query"]]);
    expect(schemas[1]).toMatchObject({ properties: { path: { type: "string", description: expect.any(String) } } });
  });

  test("createAgent gets failures as error results", async () => {
    const calls = [{ path: "a.txt" }, { path: ".env" }, {}].map((args, id) => ({
      name: "read_file",
      args,
      id: `c${id}`,
    }));
    const agent = createAgent({ model: new FakeToolCallingModel({ toolCalls: [calls, []] }), tools });
    const { messages } = await agent.invoke({ messages: "go" });
    expect(messages.filter(({ type }) => type === "tool")).toMatchObject([
      { status: "success", content: "hello" },
      { status: "error", content: expect.stringContaining("secrets") },
      { status: "error", content: expect.stringContaining("path") },
    ]);
  });

  test("a text ReAct executor can pass a path or JSON, and goes on after a refusal", async () => {
    const actions = ["a.txt", '{"path": "a.txt"}', "../x"].map((input) => `Action: read_file\nAction Input: ${input}`);
    const llm = new FakeListChatModel({ responses: [...actions, "Final Answer: done"] });
    const prompt = PromptTemplate.fromTemplate("{tools} {tool_names} {input} {agent_scratchpad}");
    const agent = await createReactAgent({ llm, tools, prompt });
    const result = await new AgentExecutor({ agent, tools, returnIntermediateSteps: true }).invoke({ input: "go" });
    expect(result.intermediateSteps.map((step) => step.observation)).toEqual([
      "hello",
      "hello",
      expect.stringMatching(/^Error: .*outside/),
    ]);
  });
});
