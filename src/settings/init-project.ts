import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { messageOf } from "../errors/message-of.js";
import { loadSettings } from "./load-settings.js";
import { makeFolder } from "./make-folder.js";
import { SETTINGS_PATH, type Settings } from "./settings.js";
import { PLACEHOLDERS } from "./trace-path.js";

export interface InitResult {
  file: string;
  /** False where the file was there already, and was left as it is. */
  created: boolean;
  /** The line added to `.gitignore`, if one was needed. */
  ignored: string | null;
}

/** Writes the settings file unless there is one, and keeps raw traces out of git. */
export function initProject({ config }: { config?: string } = {}): InitResult {
  const named = config || process.env.DECISION_TRACER_CONFIG;
  const file = resolve(named || (loadSettings().file ?? SETTINGS_PATH));
  const created = !existsSync(file);
  try {
    if (created) {
      makeFolder(dirname(file));
      writeFileSync(file, readFileSync(new URL(`../../${SETTINGS_PATH}`, import.meta.url)), { flag: "wx" });
    }
    return { file, created, ignored: ignoreTraces(loadSettings({ config: file })) };
  } catch (cause) {
    const problem = `Cannot set the project up (${messageOf(cause)}).`;
    const fix = "Run it in a folder that you can write to.";
    throw DecisionTracerError.find(cause) ?? new DecisionTracerError({ code: "cannot_write", problem, fix, cause });
  }
}

function ignoreTraces({ root, tracing }: Settings): string | null {
  const path = relative(root, tracing.trace_file);
  if (path.startsWith("..") || isAbsolute(path)) return null;
  // The whole folder where traces have their usual one. Elsewhere it may hold source, so only the file and its copies.
  const parts = path.split(sep).map((part) => part.replace(/[\\*?[]/g, "\\$&").replace(PLACEHOLDERS, "*"));
  const line =
    parts.length > 1 && parts[0] === "logs"
      ? "logs/"
      : `/${parts.join("/").replace(/\**(\.\w+)?$/, (_, ext) => (ext ? `*${ext}*` : "*"))}`;
  const file = join(root, ".gitignore");
  const before = existsSync(file) ? readFileSync(file, "utf8") : "";
  const bare = (text: string): string => text.trim().replace(/^\/|\/$/g, "");
  if (before.split("\n").some((other) => bare(other) === bare(line))) return null;
  const end = before.includes("\r\n") ? "\r\n" : "\n";
  const gap = before === "" || before.endsWith("\n") ? "" : end;
  appendFileSync(file, `${gap}# Raw traces hold prompts and tool results.${end}${line}${end}`);
  return line;
}
