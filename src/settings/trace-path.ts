// A trace path may hold {date} and {host}, and then stands for many files.
import { readdirSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join, parse, relative, sep } from "node:path";

export const PLACEHOLDERS = /\{(?:date|host)\}/g;
export const PLACEHOLDER_FIX = "The placeholders are {date} and {host}, as in logs/{host}-{date}.jsonl.";
/** What rotation puts before or after the extension. */
const ROTATION = String.raw`(?:[._-]\d[\dtz:._-]*)?(?:\.(?:gz|old|bak))?`;

/** Takes the path as it was typed: the folders above a project may have braces in their names. */
export function hasUnknownPlaceholder(typed: string): boolean {
  return /[{}｛｝]/.test(typed.replace(PLACEHOLDERS, ""));
}

/** The file that a run begins in. The date is UTC's, so that all machines agree on it. */
export function tracePathAt(pattern: string, ms: number): string {
  return pattern.replace(PLACEHOLDERS, (name) =>
    name === "{date}" ? new Date(ms).toISOString().slice(0, 10) : hostname().replace(/[^\p{L}\p{N}_.-]/gu, "_"),
  );
}

/** The deepest folder that is the same for every date and host. */
export function fixedFolder(pattern: string): string {
  const at = pattern.search(PLACEHOLDERS);
  return dirname(at < 0 ? pattern : pattern.slice(0, at + 1));
}

/** Matches a pattern's files and their rotated copies: `t.jsonl.1`, `t.jsonl-20250101.gz`, `t.2025-01-01.jsonl`. */
export function traceCopies(pattern: string): RegExp {
  const { dir, name, ext } = parse(pattern);
  return new RegExp(`^${source(join(dir, name))}${ROTATION}${source(ext)}${ROTATION}$`, "iu");
}

/** The files of every date and host that exist, least recently written first. */
export function existingTraces(pattern: string, { rotated = false } = {}): string[] {
  const top = fixedFolder(pattern);
  if (!rotated && pattern.search(PLACEHOLDERS) < 0)
    return statSync(pattern, { throwIfNoEntry: false }) ? [pattern] : [];
  const exactly = (path: string): RegExp => new RegExp(`^${source(path)}$`, "u");
  let paths = [top];
  let prefix = top;
  for (const part of relative(top, pattern).split(sep)) {
    prefix = join(prefix, part);
    const wanted = rotated && prefix === pattern ? traceCopies(pattern) : exactly(prefix);
    paths = paths.flatMap(entriesOf).filter((path) => wanted.test(path));
  }
  return paths
    .filter((path) => !/\.findings\.jsonl/.test(parse(path).base))
    .flatMap((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() ? { path, written: stats.mtimeMs } : [];
    })
    .sort((a, b) => a.written - b.written)
    .map(({ path }) => path);
}

function entriesOf(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder).map((name) => join(folder, name));
}

function source(path: string): string {
  return path.replace(/\{date\}|\{host\}|[\\^$.*+?()[\]{}|]/g, (found) => {
    if (found === "{date}") return String.raw`\d{4}-\d\d-\d\d`;
    return found === "{host}" ? String.raw`[\p{L}\p{N}_][\p{L}\p{N}_.-]*` : `\\${found}`;
  });
}
