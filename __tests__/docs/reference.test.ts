import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { COMMANDS, PAGES, textOf } from "../support/manual.js";
import { PROJECT } from "../support/node-script.js";
import { typeErrors } from "../support/type-errors.js";

const API = textOf("docs/api.md");
const ENTRIES = Object.entries(JSON.parse(textOf("package.json")).exports)
  .filter(([, target]) => target.types)
  .map(([path, { types }]) => [join("decision-tracer", path), types.replace(/dist(.*)\.d\.ts/, "src$1.ts")]);

const sectionOf = (heading) => API.split(/^## /m).find((section) => section.startsWith(`${heading}\n`)) ?? "";
const rowsOf = (text) => (text.match(/^\| \[?`.*/gm) ?? []).map((row) => row.split("|").slice(1));
const namesIn = (cell) => [...cell.matchAll(/`(?:new )?(\w+)[^`]*`/g)].map(([, name]) => name);
const firstColumn = (text) => rowsOf(text).flatMap(([cell]) => namesIn(cell));

test.each(ENTRIES)("the API page names exactly the exports of %s", (entry, source) => {
  expect(textOf(source)).not.toMatch(/^export (?!(?:type )?\{)/m);
  const lists = [...textOf(source).matchAll(/\{(.*?)\}/gs)];
  const exported = lists.flatMap(([, list]) => list.match(/\w+(?=\s*(?:,|$))/g));
  expect(firstColumn(sectionOf(`\`${entry}\``)).sort()).toEqual(exported.sort());
});

test("the API page gives exactly the fields that each type has", async () => {
  const checks = ENTRIES.flatMap(([entry]) => {
    const tables = sectionOf(`\`${entry}\``).match(/^\| Type \| Fields .*?\n\n/gms) ?? [];
    const rows = tables.flatMap(rowsOf).filter(([, fields]) => fields.trim() !== "");
    return rows.map(([type, fields]) => {
      const [name] = namesIn(type);
      const given = namesIn(fields).map((field) => (/^[A-Z]/.test(field) ? `keyof main.${field}` : `"${field}"`));
      const real = `keyof import("${entry}").${name}${name === "RunMatchers" ? "<void>" : ""}`;
      const code = `import type * as main from "decision-tracer";
        declare const onPage: ${given.join(" | ")}, inCode: ${real};
        onPage satisfies typeof inCode;
        inCode satisfies typeof onPage;`;
      return [name, code];
    });
  });
  expect(checks.length).toBeGreaterThan(30);
  expect(await typeErrors(Object.fromEntries(checks))).toBe("");
});

test("every error code is documented, and the API page names no other", () => {
  const files = readdirSync(join(PROJECT, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
  const source = files.map((name) => textOf(join("src", name))).join();
  const thrown = [...source.matchAll(/(?:new DecisionTracerError\(\{\s*code: |\bfailure\(\s*)"(\w+)"/g)];
  const manual = API + textOf("docs/troubleshooting.md") + textOf("docs/reading-traces.md");
  expect(thrown.length).toBeGreaterThan(50);
  expect(thrown.map(([, code]) => code).filter((code) => !manual.includes(`\`${code}\``))).toEqual([]);
  expect(firstColumn(sectionOf("Errors")).filter((code) => !source.includes(`"${code}"`))).toEqual([]);
});

test("the commands page lists exactly the commands", () => {
  expect(firstColumn(textOf("docs/commands.md").split("\n## ")[0]).sort()).toEqual([...COMMANDS].sort());
});

const anchorsOf = (page) =>
  [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

test("every link leads to a file and a heading, and every page is linked to", () => {
  const links = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
      page,
      file: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  const leads = ({ file, anchor }) => existsSync(join(PROJECT, file)) && (!anchor || anchorsOf(file).includes(anchor));
  expect(links.filter((link) => !leads(link))).toEqual([]);
  const isLinked = (to) => links.some(({ page, file }) => file === to && page !== to);
  expect(PAGES.filter((page) => page.startsWith("docs/") && !isLinked(page))).toEqual([]);
});
