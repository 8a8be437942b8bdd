import { basename, join } from "node:path";
import { matchingLines } from "./matching-lines.js";
import { Refusal } from "./refusal.js";
import { type Entry, entriesOf, locate, shownPath, type Workspace } from "./workspace.js";

const MAX_MATCHES = 50;
const MAX_QUERY_LENGTH = 500;
const DEPENDENCY_FOLDERS = new Set(["node_modules", ".venv", "venv"]);

interface SearchRequest {
  query: string;
  path?: string;
}

export async function searchFiles(
  workspace: Workspace,
  { query, path }: SearchRequest,
  limitMs: number,
): Promise<string> {
  if (query.trim() === "" || query.length > MAX_QUERY_LENGTH || query.includes("\n")) {
    throw new Refusal(`query must be one line of 1 to ${MAX_QUERY_LENGTH} characters.`);
  }
  const start = locate(workspace, path ?? ".");
  const deadline = AbortSignal.timeout(limitMs);
  const signal = workspace.signal ? AbortSignal.any([workspace.signal, deadline]) : deadline;
  const lines: string[] = [];
  const skipped = new Set<string>();
  try {
    for await (const file of start.isFolder ? filesUnder({ ...workspace, signal }, start, skipped) : [start]) {
      try {
        for await (const { line, excerpt } of matchingLines(file, query, signal)) {
          if (lines.length === MAX_MATCHES) {
            return [...lines, `[Cut after ${MAX_MATCHES} matches. Use a longer query or a narrower path.]`].join("\n");
          }
          lines.push(`${shownPath(file.path)}:${line}: ${excerpt}`);
        }
      } catch (error) {
        if (file === start || signal.aborted) throw error;
      }
    }
  } catch (error) {
    if (!deadline.aborted) throw error;
    return [...lines, `[Stopped after ${limitMs / 1000} s, before everything was searched. Use a narrower path.]`].join(
      "\n",
    );
  }
  if (lines.length === 0) lines.push("[No matches. The query is plain text, not a pattern.]");
  if (skipped.size > 0) lines.push(`[Not searched, unless given as path: ${[...skipped].join(", ")}.]`);
  return lines.join("\n");
}

/** Nearest files first, so that a cut search has seen the top of the tree. Links to folders are not followed. */
async function* filesUnder(workspace: Workspace, top: Entry, skipped: Set<string>): AsyncGenerator<Entry> {
  const folders = [top];
  for (const folder of folders) {
    try {
      for await (const entry of entriesOf(workspace, folder)) {
        const name = basename(entry.path);
        if (!entry.isFolder) yield entry;
        else if (DEPENDENCY_FOLDERS.has(name)) skipped.add(name);
        else if (entry.real === join(folder.real, name)) folders.push(entry);
      }
    } catch (error) {
      if (folder === top || workspace.signal?.aborted) throw error;
    }
  }
}
