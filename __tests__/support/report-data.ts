import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** The JSON text that a report holds. */
export function reportJson(file) {
  const [, data] = /<script id="data"[^>]*>([^<]*)</.exec(readFileSync(file, "utf8"));
  return gunzipSync(Buffer.from(data, "base64")).toString();
}
