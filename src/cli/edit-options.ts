import { readFileSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { messageOf } from "../errors/message-of.js";
import type { Edits } from "../experiment/edits.js";
import { plain, positiveInteger } from "./values.js";

export interface EditOptions {
  drop?: string[];
  replace?: string[];
  with?: string[];
  result?: { step: number; text: string }[];
  system?: string;
  describe?: [string, string][];
}

export function addEditOptions(command: Command): Command {
  const each =
    <Value>(parse: (text: string) => Value) =>
    (text: string, earlier: Value[] = []): Value[] => [...earlier, parse(text)];
  return command
    .option("--drop <text>", "take this text out of the context", each(textOf))
    .option("--replace <text>", "replace this text…", each(textOf))
    .option("--with <text>", "…with this", each(textOf))
    .option("--result <step=text>", "another result for that tool call", each(resultOf))
    .option("--system <text>", "another system prompt", textOf)
    .option("--describe <tool=text>", "another description for that tool", each(pairOf))
    .addHelpText("after", "\nEdits can be repeated. A text written as @FILE is read from that file; @@ is a plain @.");
}

export function editsOf({
  drop,
  replace = [],
  with: replacements = [],
  result = [],
  system,
  describe = [],
}: EditOptions): Edits {
  if (replace.length !== replacements.length) {
    const fix = 'Write them in pairs: --replace "old text" --with "new text"';
    throw new DecisionTracerError({ code: "bad_option", problem: "Each --replace needs one --with.", fix });
  }
  return {
    drop,
    replace: replace.map((from, index) => ({ from, to: replacements[index] ?? "" })),
    results: result,
    system,
    descriptions: Object.fromEntries(describe),
  };
}

function resultOf(given: string): { step: number; text: string } {
  const [step, text] = pairOf(given);
  if (/^\d+$/.test(plain(step))) return { step: positiveInteger(step), text };
  throw new InvalidArgumentError('Start with the number of a Tool step, as in 2="No such file".');
}

function pairOf(text: string): [string, string] {
  const at = text.search(/[=＝]/);
  if (at < 1) throw new InvalidArgumentError("Write the step's number or the tool's name, then =, then the text.");
  return [text.slice(0, at).trim(), textOf(text.slice(at + 1))];
}

function textOf(text: string): string {
  if (!text.startsWith("@") || text.startsWith("@@")) return text.replace(/^@/, "");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(text.slice(1))).replace(/\r?\n$/, "");
  } catch (error) {
    throw new InvalidArgumentError(`It must name a UTF-8 file, or start with @@ for a plain @ (${messageOf(error)}).`);
  }
}
