import { readFileSync } from "node:fs";
import { parse, TomlError } from "smol-toml";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { messageOf } from "../errors/message-of.js";
import { BACKSLASH_FIX } from "./table.js";

export function readToml(file: string, source = readText(file)): Record<string, unknown> {
  try {
    return parse(source);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The parser's message goes on to quote the line, which may hold a pasted key.
    const reason = error.message.split("\n", 1)[0]?.replace("Invalid TOML document: ", "");
    const problem = `${file}, line ${error.line}, column ${error.column}: ${reason}.`;
    throw new DecisionTracerError({
      code: "bad_settings",
      problem,
      fix: advice(source.split("\n")[error.line - 1] ?? ""),
    });
  }
}

export function readText(file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const encoding = (error as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw new DecisionTracerError({
      code: "bad_settings",
      problem: encoding ? `${file} is not UTF-8 text.` : `Cannot read ${file} (${messageOf(error).split(",", 1)[0]}).`,
      fix: encoding ? "Save it as UTF-8." : "Check the path, or create a settings file with: decision-tracer init",
    });
  }
}

function advice(line: string): string {
  if (line.startsWith("```")) return "Remove the lines with ```, which came along from a Markdown page.";
  if (/[“”‘’＝，【】\u3000\u00a0]/.test(line))
    return 'The line has typographic or full-width characters. Type plain ones: name = "text"';
  if (/"[^"]*\\/.test(line)) return BACKSLASH_FIX;
  if (/^\s*[^"'=\s]*[^\w"'=\s[\]-][^"'=\s]*\s*=/.test(line))
    return 'Put the name in quotes, such as "gpt-4.1" = "gpt-4.1".';
  return 'Write each setting once, as name = "text", name = 60 or name = true.';
}
