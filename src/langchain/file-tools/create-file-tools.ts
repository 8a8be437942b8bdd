import type { StructuredTool } from "@langchain/core/tools";
import { z } from "zod";
import { loadSettings } from "../../settings/load-settings.js";
import type { SettingsOptions } from "../../settings/settings.js";
import { FileTool } from "./file-tool.js";
import { listDirectory } from "./list-directory.js";
import { readFile } from "./read-file.js";
import { searchFiles } from "./search-files.js";
import { findRoot, openWorkspace, type Workspace } from "./workspace.js";

export interface FileToolsOptions extends SettingsOptions {
  /** The folder that the agent may read. A relative path starts at the working directory. */
  root: string;
}

const MAX_SEARCH_MS = 10_000;

/** `read_file`, `list_directory` and `search_files`: read-only, and confined to `root`. */
export function createFileTools({ root, config }: FileToolsOptions): StructuredTool[] {
  const found = findRoot(root);
  const { tracing, harness } = loadSettings({ config });
  // A search that stops by itself keeps what it found; one that times out loses it.
  const searchMs = Math.min(MAX_SEARCH_MS, Math.ceil(harness.tool_timeout_seconds * 500));
  const workspace = (signal?: AbortSignal): Promise<Workspace> => openWorkspace(found, tracing.trace_file, signal);
  // Small models write numbers as strings.
  const line = z.coerce.number().optional();
  const folder = z.string().optional();
  return [
    new FileTool({
      name: "read_file",
      description: "Read a text file. A long file comes in pages, and each page ends by saying how to read on.",
      schema: z.object({
        path: z.string().describe("Relative path of the file, such as src/app.js"),
        start_line: line.describe("First line to read, from 1. Optional."),
        end_line: line.describe("Last line to read. Optional."),
      }),
      run: async (input, signal) => readFile(await workspace(signal), input),
    }),
    new FileTool({
      name: "list_directory",
      description: "List the text files and folders in one folder. Use it when you do not know a file's path.",
      schema: z.object({ path: folder.describe("Relative path of the folder. Default: the top folder.") }),
      run: async (input, signal) => listDirectory(await workspace(signal), input),
    }),
    new FileTool({
      name: "search_files",
      description: "Find the lines of files that contain some text. Returns path:line: text for each.",
      schema: z.object({
        query: z.string().describe("Plain text to find, in any letter case. Not a pattern."),
        path: folder.describe("Folder or file to search. Default: everything."),
      }),
      run: async (input, signal) => searchFiles(await workspace(signal), input, searchMs),
    }),
  ];
}
