// Results go to standard output; progress, warnings and errors to standard error.
import { once } from "node:events";
import { escapeText } from "../analysis/wording/escape.js";
import { escapeJson } from "../report/escape-json.js";
import { wrap } from "../report/layout.js";
import { redact } from "../report/redact.js";
import { paletteOf, type Terminal, terminalOf } from "../report/terminal.js";

const WRITE_BYTES = 256 * 1024;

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

/** Prints many small pieces in few writes. Fresh memory costs more than writing, so one buffer serves them all. */
export async function printBytes(batches: AsyncIterable<Buffer[]>): Promise<void> {
  const buffer = Buffer.allocUnsafe(WRITE_BYTES);
  let used = 0;
  // Gives the error, if any, which the stream's own listener reports.
  const write = (bytes: Buffer): Promise<unknown> => new Promise((done) => process.stdout.write(bytes, done));
  for await (const pieces of batches) {
    for (const piece of pieces) {
      if (used + piece.length > WRITE_BYTES) {
        if (await write(buffer.subarray(0, used))) return;
        used = 0;
      }
      if (piece.length <= WRITE_BYTES) {
        buffer.set(piece, used);
        used += piece.length;
      } else if (await write(piece)) return;
    }
  }
  await write(buffer.subarray(0, used));
}

export function printJson(value: unknown): Promise<void> {
  return print(jsonText(value));
}

/** Redacted JSON, in which the characters that a terminal would obey are escapes. */
function jsonText(value: unknown): string {
  return escapeJson(JSON.stringify(value, (_, inner) => (typeof inner === "string" ? redact(inner) : inner), 2));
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
