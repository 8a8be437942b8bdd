import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { cli } from "../support/cli.js";
import { blocksOf, COMMANDS, commandsIn, PAGES, textOf } from "../support/manual.js";
import { node } from "../support/node-script.js";
import { scratch } from "../support/scratch.js";
import { KEY, newProject, typed, usedProject, useGateway } from "../support/user-project.js";

const QUICK_STARTS = ["README.md", "docs/quick-start.zh.md"];
const FINE = { code: 0, stderr: expect.not.stringMatching(/^(?:Error|Warning)/m) };

const helps = await Promise.all(COMMANDS.map(async (name) => (await cli([name, "--help"])).stdout));
const { folder, newest, older, digest } = await usedProject();

test.each(QUICK_STARTS)("%s works from top to bottom in a new project", async (page) => {
  const cwd = newProject();
  const done = [];
  for (const { language, code } of blocksOf(page)) {
    if (language === "toml") appendFileSync(join(cwd, "config/benchmarks.toml"), code);
    if (language === "ts") {
      writeFileSync(join(cwd, "snippet.mjs"), code);
      expect(await node(["snippet.mjs"], KEY, cwd)).toMatchObject(FINE);
    }
    for (const words of language === "sh" ? commandsIn(code) : []) {
      expect({ words, ...(await typed(words, cwd)) }).toMatchObject({ words, ...FINE });
      if (words === "init") useGateway(cwd);
      done.push(words);
    }
  }
  expect(done).toEqual(expect.arrayContaining(["init", "explain", "view"]));
});

test("each command's help has an example of it", () => {
  const lacking = COMMANDS.filter((name, at) => !commandsIn(helps[at]).some((words) => words.startsWith(name)));
  expect(lacking).toEqual([]);
});

test("every option that a page names exists", () => {
  const known = new Set(helps.join().match(/--[a-z-]+/g));
  // These pages also give the options of other programs.
  const pages = PAGES.filter((page) => !/benchmarks|local-models|troubleshooting/.test(page));
  const named = pages.flatMap((page) => [...textOf(page).matchAll(/`(--[a-z-]+)/g)].map(([, option]) => option));
  expect(named.length).toBeGreaterThan(50);
  expect(named.filter((option) => !known.has(option))).toEqual([]);
});

const shown = PAGES.filter((page) => !QUICK_STARTS.includes(page)).flatMap(blocksOf);
const lines = [...shown.map(({ code }) => code), ...helps];

test.concurrent.each([...new Set(lines.flatMap(commandsIn))])("decision-tracer %s", async (words) => {
  const real = words.replace("3f2a", newest).replace("9c41", older).replace(/\S+…/, digest);
  const env = { GITHUB_STEP_SUMMARY: "summary.md", ...(words === "keygen" && { HOME: scratch() }) };
  expect(await typed(real, newProject(folder), env)).toMatchObject(FINE);
});
