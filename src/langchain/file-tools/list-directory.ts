import { readChunks } from "./read-chunks.js";
import { Refusal } from "./refusal.js";
import { type Entry, entriesOf, locate, shownPath, type Workspace } from "./workspace.js";

const MAX_ENTRIES = 500;

export async function listDirectory(workspace: Workspace, { path }: { path?: string }): Promise<string> {
  const folder = locate(workspace, path ?? ".");
  if (!folder.isFolder) throw new Refusal("This path is a file. Use read_file to read it.");
  const lines: string[] = [];
  for await (const entry of entriesOf(workspace, folder)) {
    if (!entry.isFolder && !(await isReadable(entry))) continue;
    if (lines.length === MAX_ENTRIES) {
      lines.push(`[Cut after ${MAX_ENTRIES} entries. Use search_files to find a file by its text.]`);
      break;
    }
    lines.push(entry.isFolder ? shownPath(`${entry.path}/`) : `${shownPath(entry.path)} (${entry.bytes} bytes)`);
  }
  return lines.join("\n") || "[This folder has no readable files.]";
}

async function isReadable(file: Entry): Promise<boolean> {
  try {
    for await (const _ of readChunks(file)) break;
    return true;
  } catch {
    return false;
  }
}
