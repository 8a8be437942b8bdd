import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { loadSettings } from "../../src/settings/load-settings.js";
import { resolveModel } from "../../src/settings/resolve-model.js";
import { node, PROJECT } from "../support/node-script.js";
import { scratch } from "../support/scratch.js";

const FILE = "config/agent_settings.toml";
const SHIPPED = readFileSync(join(PROJECT, FILE), "utf8");
const load = (content) => loadSettings({ config: join(scratch({ [FILE]: content }), FILE) });
const failure = (content) => {
  try {
    return load(content);
  } catch (error) {
    return error.message;
  }
};

test("the shipped file gives its models, and paths start from the folder that holds config/", () => {
  const settings = load(SHIPPED);
  expect(settings.tracing.trace_file).toBe(join(settings.file, "../../logs/agent_trace.jsonl"));
  expect(["default", "gpt", "deepseek-chat"].map((key) => resolveModel(settings, key))).toMatchObject([
    { key: "claude", id: "claude-sonnet-4-20250514", api_key_env: "TAOTOKEN_API_KEY", timeout_seconds: 60 },
    { id: "gpt-4o" },
    { key: "deepseek" },
  ]);
  expect(() => resolveModel(settings, "cluade")).toThrow(
    "Did you mean claude? Known keys: default, claude, gpt, deepseek.",
  );
});

test("a BOM and CRLF change nothing", () => {
  const { api, models, harness } = load(SHIPPED);
  expect(load(`\ufeff${SHIPPED.replaceAll("\n", "\r\n")}`)).toMatchObject({ api, models, harness });
});

test("an empty file gives the defaults, and asking it for a model says what to write", () => {
  const settings = load("");
  expect(settings.harness).toEqual(load(SHIPPED).harness);
  expect(() => resolveModel(settings)).toThrow(`${settings.file} names no model. Write [models]`);
});

test.each([
  ["\\p{Script=Han}{3}", "张三丰"],
  ["\\w+\\@corp", "li@corp"],
  ["C:\\\\Users\\\\\\w+", "C:\\Users\\li"],
  ["\\/home/\\w+/", "/home/li/"],
])("the pattern %s finds %s", (source, text) => {
  const [pattern] = load(`[tracing]\nredact_patterns = ['${source}']`).tracing.redact_patterns;
  expect(pattern.exec(`a ${text} b`)[0]).toBe(text);
});

test("names with dots work unquoted", () => {
  const { models } = load('[models.candidates]\ngpt-4.1 = "gpt-4.1"\nqwen2.5-7b = { id = "q", temperature = 0 }');
  expect([...models.candidates]).toEqual([
    ["gpt-4.1", { id: "gpt-4.1" }],
    ["qwen2.5-7b", { id: "q", temperature: 0 }],
  ]);
});

test("a key goes only to the host it was set for", () => {
  const settings = load(`[models.candidates]
    local = { id = "a", base_url = "http://127.0.0.1:8080" }
    coding = { id = "b", base_url = "https://taotoken.net/coding" }
    own = { id = "c", base_url = "https://example.com", api_key_env = "OWN_KEY" }`);
  expect(["local", "coding", "own"].map((key) => resolveModel(settings, key).api_key_env)).toEqual([
    "",
    "TAOTOKEN_API_KEY",
    "OWN_KEY",
  ]);
  expect(load('[api]\nbase_url = "https://taotoken.net.example.com"').api.api_key_env).toBe("");
  expect(load('[api]\nbase_url = "https://TaoToken.net:443/api"').api.api_key_env).toBe("TAOTOKEN_API_KEY");
});

test.each([
  ['[api]\ntimeout_seconds = "60"', "Write: timeout_seconds = 60"],
  ['[tracing]\ninclude_prompts = "false"', "Write: include_prompts = false"],
  ["[tracing]\ninclude_promts = false", "include_promts in [tracing] is not a setting. Did you mean include_prompts?"],
  ["[traceing]\nenabled = false", "Did you mean tracing?"],
  ["[harness]\ninclude_prompts = false", "is not a setting. Move it under [tracing]."],
  ["```toml\n[api]\n```", "Remove the lines with ```"],
  ["max_steps = 5", "Move it under [harness]."],
  ['[models.candidates.a]\nid = "a"\ntemprature = 1', "Did you mean temperature?"],
  ["[harness]\nmax_steps = 0", "Write: max_steps = 15"],
  ['[api]\nbase_url = "taotoken.net/api"', "must start with https://"],
  ["[models]\ndefault = “gpt”", "typographic"],
  ['[models.candidates]\n通义 = "qwen"', "Put the name in quotes"],
  ['[tracing]\ntrace_file = "C:\\logs\\a.jsonl"', "single quotes"],
  ['[tracing]\ntrace_file = "logs\\trace.jsonl"', "single quotes"],
  ['[tracing]\ntrace_file = "logs/"', "names a folder"],
  ['[tracing]\nredact_patterns = ["\\bEMP-[0-9]+"]', "single quotes"],
  ["[tracing]\nredact_patterns = ['\\AEMP']", "Write ^ for \\A"],
  ["[tracing]\nredact_patterns = ['EMP-[[:digit:]]+']", "POSIX class"],
  ["[tracing]\nredact_patterns = ['/EMP-\\d+/g']", "slashes around it"],
  [Buffer.from("\ufeff[api]", "utf16le"), "Save it as UTF-8"],
])("%j is refused with the file and the fix", (content, fix) => {
  expect(failure(content)).toContain(FILE);
  expect(failure(content)).toContain(fix);
});

test.each(['"sk-Zq81LmP0aXc93KdT7vBn"', "sk-Zq81LmP0aXc93KdT7vBn", '"gsk_Zq81LmP0aXc93KdT7vBn"'])(
  "a key pasted as %s is refused and not printed",
  (value) => {
    expect(failure(`[api]\napi_key_env = ${value}`)).toMatch(/line 2|not the key itself/);
    expect(failure(`[api]\napi_key_env = ${value}`)).not.toContain("Zq81");
  },
);

describe("finding the file", () => {
  const script = `import("${join(PROJECT, "dist/settings/load-settings.js")}").then((m) => console.log(m.loadSettings().file))`;
  const found = async (cwd, env = {}) => (await node(["-e", script], env, cwd)).stdout.trim();
  const root = scratch({
    [FILE]: "",
    "package.json": "{}",
    "src/deep/a": "",
    "other/package.json": "{}",
    "else.toml": "",
  });

  test("it looks above the working folder, but not beyond the project", async () => {
    expect([await found(join(root, "src/deep")), await found(join(root, "other"))]).toEqual([join(root, FILE), "null"]);
  });

  test("DECISION_TRACER_CONFIG beats the project's file", async () => {
    expect(await found(root, { DECISION_TRACER_CONFIG: "else.toml" })).toBe(join(root, "else.toml"));
  });
});
