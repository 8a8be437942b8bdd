import { createReadStream } from "node:fs";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { FILE_START, type Line, type Place, type Splitter } from "./line.js";
import { LineSplitter } from "./line-splitter.js";
import { ObjectSplitter } from "./object-splitter.js";

const CHUNK_BYTES = 2 ** 20;
const SPREAD_OUT = /^\s*(?:\[\s*[{\]]|\{[ \t]*\r?\n)/;
/** One object whose first line leaves a list or a key open, and whose second is indented. */
const WRAPPED = /^\s*\{"(?!step")[^\n]*[,[{][ \t]*\r?\n[ \t]+["{]/;

/** A file or pipe whose lines can be read any number of times. */
export class Input {
  readonly file: string;
  /** The first characters of its text, once `lines` has begun. */
  opening = "";
  readonly #copy: FileHandle | undefined;
  #seekable = false;

  private constructor(file: string, copy?: FileHandle) {
    this.file = file;
    this.#copy = copy;
  }

  /** A pipe is first copied to a private file that has no name, so nothing is left behind. */
  static async open(file: string, pipe: boolean): Promise<Input> {
    if (!pipe) return new Input(file);
    const path = join(tmpdir(), `decision-tracer-${crypto.randomUUID()}`);
    const copy = await open(path, "wx+", 0o600);
    try {
      await unlink(path);
      // A child process's standard input is a socket, which cannot be opened by name.
      for await (const chunk of file === "/dev/stdin" ? process.stdin : createReadStream(file)) {
        await copy.appendFile(chunk);
      }
    } catch (error) {
      await copy.close();
      throw error;
    }
    return new Input(file, copy);
  }

  /**
   * The lines, a chunk's worth at a time: their bytes last only until the next is asked for.
   * It begins at `from` where the file allows, else at the start.
   */
  async *lines(from: Place = FILE_START): AsyncGenerator<Line[]> {
    const handle = this.#copy ?? (await open(this.file));
    try {
      const { buffer: magic } = await handle.read(Buffer.alloc(2), 0, 2, 0);
      const compressed = magic[0] === 0x1f && magic[1] === 0x8b;
      let splitter: Splitter | undefined = this.#seekable ? new LineSplitter(from) : undefined;
      const chunks = chunksOf(handle, splitter ? from.offset : 0, !compressed);
      for await (const chunk of compressed ? gunzip(chunks) : chunks) {
        splitter ??= this.#splitterFor(chunk, compressed);
        yield splitter.push(chunk);
      }
      if (splitter) yield splitter.end();
    } finally {
      if (!this.#copy) await handle.close();
    }
  }

  async close(): Promise<void> {
    await this.#copy?.close();
  }

  #splitterFor(first: Buffer, compressed: boolean): Splitter {
    const text = first.toString("utf8", 0, 4096);
    const spreadOut = SPREAD_OUT.test(text) || WRAPPED.test(text);
    this.opening = text.trimStart().charAt(0);
    this.#seekable = !spreadOut && !compressed;
    return spreadOut ? new ObjectSplitter() : new LineSplitter();
  }
}

/**
 * Reads one chunk ahead, so that the disk and the parser work at the same time.
 * Fresh memory costs more than reading, so `reuse` fills two buffers in turn.
 */
async function* chunksOf(handle: FileHandle, start: number, reuse: boolean): AsyncGenerator<Buffer> {
  const { size } = await handle.stat();
  const used: Buffer[] = [];
  const read = async (position: number): Promise<Buffer> => {
    const length = Math.max(0, Math.min(CHUNK_BYTES, size - position));
    const buffer = used.length === 2 ? (used.shift() as Buffer) : Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size));
    if (reuse) used.push(buffer);
    return buffer.subarray(0, (await handle.read(buffer, 0, length, position)).bytesRead);
  };
  let position = start;
  for (let chunk = await read(position); chunk.length > 0; ) {
    position += chunk.length;
    const next = read(position);
    // A failure surfaces at the await below, or not at all if the caller stops first.
    next.catch(() => {});
    yield chunk;
    chunk = await next;
  }
}

function gunzip(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  // Loaded here, to spare every other command the time.
  const { constants, createGunzip } = process.getBuiltinModule("node:zlib");
  // This flush mode gives what a cut-off archive holds. Errors reach whoever iterates.
  return pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES / 4, finishFlush: constants.Z_SYNC_FLUSH }), () => {});
}
