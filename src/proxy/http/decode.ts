import { brotliDecompressSync, constants, unzipSync } from "node:zlib";

export function isEncoded(encoding: unknown): boolean {
  return Boolean(encoding) && encoding !== "identity";
}

/** A body without its `Content-Encoding`, as far as it arrived. Throws if it is damaged or grows past the limit. */
export function decode(body: Buffer, encoding: unknown, maxOutputLength: number): Buffer {
  if (!isEncoded(encoding)) return body;
  return encoding === "br"
    ? brotliDecompressSync(body, { maxOutputLength, finishFlush: constants.BROTLI_OPERATION_FLUSH })
    : unzipSync(body, { maxOutputLength, finishFlush: constants.Z_SYNC_FLUSH });
}
