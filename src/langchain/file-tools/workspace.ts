import { realpathSync, statSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { fixedFolder, traceCopies } from "../../settings/trace-path.js";
import { Refusal } from "./refusal.js";
import { OWN_FILE, refusalByName } from "./withheld.js";

interface Root {
  given: string;
  /** Without links. */
  real: string;
}

/** What one tool call may see. */
export interface Workspace {
  root: Root;
  /** The trace files and their copies, under each path that leads to them. */
  traceFiles: RegExp[];
  signal?: AbortSignal;
}

/** A file or folder that is inside the root and has no withheld name. */
export interface Entry {
  /** As the model names it: from the root, with forward slashes. */
  path: string;
  real: string;
  isFolder: boolean;
  bytes: number;
}

export function findRoot(root: string): Root {
  if (typeof root !== "string" || root === "" || !statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new DecisionTracerError({
      code: "bad_root",
      problem: `The file tools' root, ${JSON.stringify(root)}, is not a folder.`,
      fix: 'Name the folder that the agent may read, as in createFileTools({ root: "." }).',
    });
  }
  return { given: resolve(root), real: realpathSync.native(root) };
}

/** The trace file may not exist until the run starts, so its links are followed at each call. */
export async function openWorkspace(root: Root, traceFile: string, signal?: AbortSignal): Promise<Workspace> {
  const given = fixedFolder(traceFile);
  const folder = await realpath(given).catch(() => given);
  const target = await realpath(traceFile).catch(() => traceFile);
  return {
    root,
    traceFiles: [...new Set([join(folder, relative(given, traceFile)), target])].map(traceCopies),
    signal,
  };
}

/**
 * Both the path as asked and the path that its links lead to must be allowed. Synchronous, because a search does
 * this for every file, and a trip through the thread pool costs more than the call.
 */
export function locate({ root, traceFiles }: Workspace, asked: string): Entry {
  const absolute = resolve(root.given, asked);
  const path = allowed(inside(root.given, absolute) ?? inside(root.real, absolute));
  const real = realpathSync.native(absolute);
  allowed(inside(root.real, real));
  if (traceFiles.some((copies) => copies.test(real))) throw new Refusal(OWN_FILE);
  const stats = statSync(real);
  if (!stats.isFile() && !stats.isDirectory()) {
    throw new Refusal("This path is a pipe, socket or device. Only text files can be read.");
  }
  return { path: path.replaceAll(sep, "/"), real, isFolder: stats.isDirectory(), bytes: stats.size };
}

/** What a folder holds, in order of name, without whatever `locate` refuses. */
export async function* entriesOf(workspace: Workspace, folder: Entry): AsyncGenerator<Entry> {
  for (const name of (await readdir(folder.real)).sort()) {
    workspace.signal?.throwIfAborted();
    let entry: Entry;
    try {
      entry = locate(workspace, join(folder.path, name));
    } catch {
      continue;
    }
    yield entry;
  }
}

/** A line break in a name must not pass for another entry. */
export function shownPath(path: string): string {
  return /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
}

function inside(folder: string, absolute: string): string | undefined {
  const path = relative(folder, absolute);
  return path === ".." || path.startsWith(`..${sep}`) || isAbsolute(path) ? undefined : path;
}

function allowed(path: string | undefined): string {
  if (path === undefined) {
    throw new Refusal(
      'This path is outside the workspace. Use a relative path; list_directory with "." shows the top.',
    );
  }
  const refusal = refusalByName(path);
  if (refusal) throw new Refusal(refusal);
  return path;
}
