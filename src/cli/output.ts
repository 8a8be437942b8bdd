// Results go to standard output; progress, warnings and errors to standard error.
import { once } from "node:events";
import { escapeText } from "../analysis/wording/escape.js";
import { wrap } from "../report/layout.js";
import { redact } from "../report/redact.js";
import { paletteOf, type Terminal, terminalOf } from "../report/terminal.js";

export function stdoutTerminal(): Terminal {
  return terminalOf(process.stdout, process.env);
}

export function stderrTerminal(): Terminal {
  return terminalOf(process.stderr, process.env);
}

/** Prints rendered text and a line end. Await it in a loop, so that a slow pipe holds the loop back. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, "drain");
}

export function printJson(value: unknown): Promise<void> {
  return print(jsonText(value));
}

/** Redacted JSON, in which the characters that a terminal would obey are escapes. */
export function jsonText(value: unknown): string {
  return JSON.stringify(value, (_, inner) => (typeof inner === "string" ? redact(inner) : inner), 2).replace(
    /[\u007f-\u009f\u2028\u2029\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Prints rendered text to standard error. */
export function printProgress(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** Takes raw text: it is redacted, escaped and wrapped here. */
export function printProblem(label: "Error" | "Warning", problem: string, fix = ""): void {
  const terminal = stderrTerminal();
  const { red, yellow } = paletteOf(terminal);
  const text = escapeText(redact(`${label}: ${problem}\n${fix}`.trim()));
  // A path or URL stays in one piece, so that it can be copied.
  const wrapped = wrap(text, terminal.width, { breakWords: false }).join("\n");
  printProgress(wrapped.replace(label, (label === "Error" ? red : yellow)(label)));
}
