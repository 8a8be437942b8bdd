import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT } from "./node-script.js";

export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(PROJECT, "docs")).flatMap((name) => (name.endsWith(".md") ? [`docs/${name}`] : [])),
];

export const textOf = (page) => readFileSync(join(PROJECT, page), "utf8");

/** The page's fenced blocks, in order. */
export function blocksOf(page) {
  const found = [...textOf(page).matchAll(/^```(\w+)\n(.*?)^```/gms)];
  return found.map(([, language, code], index) => ({ page, language, code, name: `${page}, block ${index + 1}` }));
}

/** The lines that call the command, each as a shell would be given the words after its name. */
export function commandsIn(text) {
  const found = text.matchAll(/^ *(?:- run: |[* ]+cd \S+ && )?(?:npx )?decision-tracer (.*?)(?: +# .*)?$/gm);
  return [...found].map(([, words]) => words);
}

export const COMMANDS = readdirSync(join(PROJECT, "src/cli/commands")).map((name) => name.replace(/\.ts$/, ""));
