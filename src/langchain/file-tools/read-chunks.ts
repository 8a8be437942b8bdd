import { constants } from "node:fs";
import { open } from "node:fs/promises";
import { Refusal } from "./refusal.js";
import { holdsPrivateKey, refusalByContent } from "./withheld.js";
import type { Entry } from "./workspace.js";

const HEAD_BYTES = 64 * 1024;
const CHUNK_BYTES = 1024 * 1024;
/** Enough to recognise a private key that starts at the end of the chunk before. */
const OVERLAP_BYTES = 512;
/** A link or pipe that took the file's place since it was checked is neither followed nor waited for. */
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** The one way to a file's bytes, which refuses withheld content. Each chunk is valid until the next is asked for. */
export async function* readChunks(file: Entry, signal?: AbortSignal): AsyncGenerator<Buffer> {
  const handle = await open(file.real, FLAGS);
  try {
    let buffer = Buffer.allocUnsafe(HEAD_BYTES);
    for (let kept = 0, isHead = true; ; isHead = false) {
      signal?.throwIfAborted();
      const { bytesRead } = await handle.read(buffer, kept, buffer.length - kept);
      if (bytesRead === 0) return;
      const bytes = buffer.subarray(0, kept + bytesRead);
      const refusal = isHead && refusalByContent(bytes);
      if (refusal) throw new Refusal(refusal);
      if (!isHead && holdsPrivateKey(bytes)) {
        throw new Refusal("This file holds a private key, so only its earlier lines are available.");
      }
      yield bytes.subarray(kept);
      if (isHead && bytesRead === file.bytes) return;
      if (bytes.length === HEAD_BYTES) buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      kept = bytes.copy(buffer, 0, Math.max(0, bytes.length - OVERLAP_BYTES));
    }
  } finally {
    await handle.close();
  }
}
