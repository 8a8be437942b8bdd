import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "@jest/globals";
import { PROJECT } from "./support/node-script.js";

const ROWS = [
  ["errors"],
  ["trace", "settings"],
  ["record", "read", "gateway"],
  ["analysis"],
  ["langchain", "proxy", "experiment", "audit"],
  ["report", "viewer", "export", "testing"],
  ["cli"],
];
const SOURCE = join(PROJECT, "src");
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));
const folderOf = (file) => relative(SOURCE, file).split(sep)[0];
const files = readdirSync(SOURCE, { recursive: true })
  .filter((name) => /\.tsx?$/.test(name))
  .map((name) => join(SOURCE, name));

/** What a file imports. `loaded` leaves out types and imports made on demand. */
function importsOf(file, { loaded = false } = {}) {
  const pattern = loaded
    ? /^(?:import|export) (?!type )(?:[^;"]*from )?"([^"]+)";/gm
    : /(?:\bfrom |^import |\bimport\()"([^"]+)"[;)]/gm;
  const names = [...readFileSync(file, "utf8").matchAll(pattern)].map(([, name]) => name);
  return names.map((name) => (name.startsWith(".") ? join(dirname(file), name.replace(/\.js$/, ".ts")) : name));
}

function loadedBy(entry, found = new Set()) {
  for (const name of importsOf(entry, { loaded: true })) {
    if (found.has(name)) continue;
    found.add(name);
    if (name.startsWith(SOURCE)) loadedBy(name, found);
  }
  return [...found];
}

const inFolders = files.filter((file) => dirname(file) !== SOURCE);
const edges = inFolders.flatMap((file) => importsOf(file).map((name) => ({ file, folder: folderOf(file), name })));

test("a folder imports only from rows above its own", () => {
  const inner = edges.filter(({ name }) => name.startsWith(SOURCE));
  expect(inner.length).toBeGreaterThan(100);
  expect(inFolders.filter((file) => rowOf(folderOf(file)) < 0)).toEqual([]);
  const allowed = ({ folder, name }) =>
    folderOf(name) === folder || (rowOf(folderOf(name)) >= 0 && rowOf(folderOf(name)) < rowOf(folder));
  expect(inner.filter((edge) => !allowed(edge))).toEqual([]);
});

test("only langchain and testing import LangChain", () => {
  const users = edges.filter(({ name }) => /^@?langchain(\/|$)/.test(name)).map(({ folder }) => folder);
  expect([...new Set(users)].filter((folder) => folder !== "testing")).toEqual(["langchain"]);
});

test("trace and analysis load no Node built-in, so they run in a browser", () => {
  const pure = inFolders.filter((file) => ["trace", "analysis"].includes(folderOf(file)));
  expect(pure.filter((file) => loadedBy(file).some((name) => name.startsWith("node:")))).toEqual([]);
});

test("only cli prints or exits", () => {
  const loud = files.filter((file) =>
    /\bprocess\.(?:exit|exitCode|stdout|stderr)\b|\bconsole\.\w+\(/.test(readFileSync(file, "utf8")),
  );
  expect([...new Set(loud.map(folderOf))]).toEqual(["cli"]);
});

test("the handler needs no peer but @langchain/core", () => {
  const packages = loadedBy(join(SOURCE, "handler.ts")).filter((name) => /^@?langchain/.test(name));
  expect(packages).toEqual(["@langchain/core/callbacks/base"]);
});

test("importing the library loads no command-line, viewer, proxy or export code", () => {
  const loaded = loadedBy(join(SOURCE, "index.ts")).map((name) => (name.startsWith(SOURCE) ? folderOf(name) : name));
  expect(loaded).toContain("record");
  expect(loaded.filter((name) => ["cli", "commander", "viewer", "proxy", "export"].includes(name))).toEqual([]);
});
