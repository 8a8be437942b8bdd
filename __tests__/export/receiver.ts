// An OTLP back end on loopback. It decodes by the protocol's field numbers, without the code that encoded.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { afterEach } from "@jest/globals";

const servers = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

/** `answer(request, number)` may give `{ status, body, headers }`, or "die" to go away. Otherwise it accepts. */
export async function receiver(answer = () => undefined) {
  const self = {
    answer,
    requests: [],
    spans: [],
    url: "",
    revive: () => once(server.listen(port, "127.0.0.1"), "listening"),
  };
  const server = createServer(async (request, response) => {
    const raw = await buffer(request).catch(() => null);
    if (!raw) return;
    const decoded = decode(request.headers["content-encoding"] === "gzip" ? gunzipSync(raw) : raw);
    const got = { ...decoded, path: request.url, headers: request.headers, bytes: raw.length };
    const reply = await self.answer(got, self.requests.push(got));
    if (reply === "die") return server.close().closeAllConnections();
    if (!reply) self.spans.push(...got.spans);
    const headers = { "content-type": "application/x-protobuf", ...reply?.headers };
    response.writeHead(reply?.status ?? 200, headers).end(reply?.body);
  });
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  self.url = `http://127.0.0.1:${port}`;
  return self;
}

function fields(bytes = Buffer.alloc(0)) {
  const found = Array.from({ length: 17 }, () => []);
  let at = 0;
  function varint() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
  }
  while (at < bytes.length) {
    const tag = varint();
    const length = (tag & 7) === 2 ? varint() : { 1: 8, 5: 4 }[tag & 7];
    found[tag >> 3].push(length === undefined ? varint() : bytes.subarray(at, at + length));
    at += length ?? 0;
  }
  return found;
}

const text = (bytes) => new TextDecoder("utf-8", { fatal: true }).decode(bytes);
const seconds = (bytes) => Number(bytes.readBigUInt64LE() / 1000n) / 1e6;

function anyValue(bytes) {
  const [, [string], [bool], [int], [double], [list]] = fields(bytes);
  if (list) return fields(list)[1].map(anyValue);
  return string ? text(string) : (int ?? double?.readDoubleLE() ?? bool === 1);
}

const attributesOf = (pairs) =>
  Object.fromEntries(pairs.map((pair) => fields(pair)).map(([, [key], [value]]) => [text(key), anyValue(value)]));

function decode(bytes) {
  const [, [resource], [scope]] = fields(fields(bytes)[1][0]);
  const spans = fields(scope)[2].map((one) => {
    const span = fields(one);
    return {
      trace: span[1][0].toString("hex"),
      id: span[2][0].toString("hex"),
      parent: span[4][0]?.toString("hex"),
      name: text(span[5][0]),
      start: seconds(span[7][0]),
      end: seconds(span[8][0]),
      attributes: attributesOf(span[9]),
      events: span[11].map((event) => text(fields(event)[2][0])),
      links: span[13].map((link) => fields(link)[2][0].toString("hex")),
      status: ["unset", "ok", "error"][fields(span[15][0])[3][0]],
    };
  });
  return { resource: attributesOf(fields(resource)[1]), spans };
}
