import { readChunks } from "./read-chunks.js";
import { Refusal } from "./refusal.js";
import { type Entry, locate, type Workspace } from "./workspace.js";

const PAGE_BYTES = 32_000;
const NEWLINE = 0x0a;

interface ReadRequest {
  path: string;
  start_line?: number;
  end_line?: number;
}

/** A whole file as its plain text, or some of its lines followed by a note on which they are and how to go on. */
export async function readFile(workspace: Workspace, { path, start_line, end_line }: ReadRequest): Promise<string> {
  // Models write 0 or -1 for "no limit".
  const first = Math.max(1, Math.floor(start_line ?? 1));
  const last = end_line !== undefined && end_line >= 1 ? Math.floor(end_line) : Infinity;
  if ((start_line ?? 0) < 0) throw new Refusal("start_line counts from 1 at the top of the file.");
  if (last < first) throw new Refusal(`end_line ${last} is before start_line ${first}. Swap them or leave one out.`);
  const file = locate(workspace, path);
  if (file.isFolder) throw new Refusal("This path is a folder. Use list_directory to see its files.");
  const bytes = await bytesFrom(file, first, workspace.signal);
  if (bytes.length === 0) return "[The file is empty.]";

  const { end, count } = wholeLines(bytes, last - first + 1);
  // Streaming holds back a character that the cut would split.
  const text = new TextDecoder().decode(bytes.subarray(0, end || PAGE_BYTES), { stream: count === 0 });
  if (first === 1 && end === bytes.length) return text;
  const next = first + count;
  const note =
    count === 0
      ? `Line ${first} is cut after ${PAGE_BYTES} bytes. Use search_files to see other parts of it, or read on with start_line=${first + 1}.`
      : `Lines ${first}-${next - 1}. ${end === bytes.length ? "End of file." : `The file has ${file.bytes} bytes and goes on: read on with start_line=${next}.`}`;
  return `${text}${text.endsWith("\n") ? "" : "\n"}[${note}]`;
}

/** A page from the start of a line, and one byte more where the file goes on. */
async function bytesFrom(file: Entry, first: number, signal?: AbortSignal): Promise<Buffer> {
  const page = Buffer.allocUnsafe(PAGE_BYTES + 1);
  let filled = 0;
  let line = 1;
  let isLineOpen = false;
  for await (const chunk of readChunks(file, signal)) {
    let offset = 0;
    for (; line < first; line++) {
      const newline = chunk.indexOf(NEWLINE, offset);
      if (newline < 0) break;
      offset = newline + 1;
    }
    isLineOpen = offset < chunk.length;
    if (line === first) filled += chunk.copy(page, filled, offset);
    if (filled === page.length) break;
  }
  if (filled === 0 && first > 1) {
    throw new Refusal(`start_line ${first} is past the end: the file has ${isLineOpen ? line : line - 1} lines.`);
  }
  return page.subarray(0, filled);
}

/** How many of the wanted lines fit on a page, and where they end. */
function wholeLines(bytes: Buffer, wanted: number): { end: number; count: number } {
  let end = 0;
  let count = 0;
  for (; count < wanted && end < bytes.length; count++) {
    const lineEnd = bytes.indexOf(NEWLINE, end) + 1 || bytes.length;
    if (lineEnd > PAGE_BYTES) break;
    end = lineEnd;
  }
  return { end, count };
}
