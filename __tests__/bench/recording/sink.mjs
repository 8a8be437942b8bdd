// Loopback stand-in for every peer's server. It only stores bodies while a sample runs;
// `GET /<id>/report` decodes and summarises them afterwards, then forgets them.
import { createServer } from "node:http";
import { gunzipSync, zstdDecompressSync } from "node:zlib";
import { markers } from "./lib.mjs";

const DECODERS = { gzip: gunzipSync, zstd: zstdDecompressSync };
const received = new Map();

function report(requests) {
  const total = { wireBytes: 0, bytes: 0 };
  const texts = requests.map(({ headers, chunks }) => {
    const wire = Buffer.concat(chunks);
    const body = DECODERS[headers["content-encoding"]]?.(wire) ?? wire;
    const text = body.toString("latin1");
    total.wireBytes += wire.length;
    total.bytes += body.length;
    return text;
  });
  return { ...total, ...markers(texts) };
}

const INFO = {
  batch_ingest_config: { use_multipart_endpoint: true },
  instance_flags: { zstd_compression_enabled: true, gzip_body_enabled: true },
};

const server = createServer((request, response) => {
  const [, id, route] = request.url.split("/");
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const requests = received.get(id) ?? [];
    if (route === "info") return response.end(JSON.stringify(INFO));
    if (route === "report") {
      received.delete(id);
      return response.end(JSON.stringify(report(requests)));
    }
    received.set(id, [...requests, { headers: request.headers, chunks }]);
    response.end(request.headers["content-type"]?.includes("protobuf") ? "" : "{}");
  });
});
server.keepAliveTimeout = 120_000;
server.listen(0, "127.0.0.1", () => process.send(server.address().port));
process.on("disconnect", () => process.exit());
