import type { Json } from "../../trace/json.js";

const SUMMARY_LENGTH = 240;

/** The start of a text on one line, with any cut marked. */
export function excerpt(text: string, length = SUMMARY_LENGTH): string {
  let line = "";
  for (const [, word, space] of text.matchAll(/(\S{1,1000})(\s?)/g)) {
    line += space ? `${word} ` : word;
    if (line.trimEnd().length > length) return `${line.slice(0, length - 1).replace(/\s$|[\ud800-\udbff]$/, "")}…`;
  }
  return line.trimEnd();
}

/** Text as it is, and any other value as JSON. */
export function textOf(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
