// OpenTelemetry's own protobuf code. Its exporter is not used, since it reports a partly refused batch as a success.
import { createRequire } from "node:module";
import type { ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { Attributes, Span, SpanRef } from "../spans/span.js";

export interface Codec {
  encode(spans: Span[]): Uint8Array;
  /** What a 2xx reply says was refused; null if nothing was. */
  refusalIn(body: Uint8Array): string | null;
}

type SdkSpan = Parameters<typeof ProtobufTraceSerializer.serializeRequest>[0][number];

const KINDS = { internal: 0, client: 2 };
const STATUS_CODES = { unset: 0, ok: 1, error: 2 };
const SAMPLED = 1;

export async function loadCodec(resourceAttributes: Attributes): Promise<Codec> {
  const { name, version, peerDependencies } = createRequire(import.meta.url)("../../../package.json") as {
    name: string;
    version: string;
    peerDependencies: Record<string, string>;
  };
  const { ProtobufTraceSerializer: serializer } = await import("@opentelemetry/otlp-transformer").catch((cause) => {
    if (!String(cause?.code).endsWith("MODULE_NOT_FOUND")) throw cause;
    const packages = Object.entries(peerDependencies)
      .filter(([peer]) => peer.startsWith("@opentelemetry/"))
      .map(([peer, range]) => `${peer}@${/\d+\.\d+/.exec(range)?.[0]}`);
    const problem = "Export needs two OpenTelemetry packages, which are optional. Install them with:";
    throw new DecisionTracerError({ code: "missing_package", problem, fix: `npm i ${packages.join(" ")}`, cause });
  });
  // The serializer groups spans by the identity of these two.
  const shared = { resource: { attributes: known(resourceAttributes) }, instrumentationScope: { name, version } };
  return {
    encode: (spans) => serializer.serializeRequest(spans.map((span) => sdkSpan(span, shared))) as Uint8Array,
    refusalIn(body) {
      const { rejectedSpans, errorMessage } = serializer.deserializeResponse(body).partialSuccess ?? {};
      return Number(rejectedSpans) > 0
        ? `it rejected ${rejectedSpans} of the spans. ${errorMessage ?? ""}`.trim()
        : null;
    },
  };
}

function sdkSpan(span: Span, shared: object): SdkSpan {
  const context = ({ traceId, spanId }: SpanRef): object => ({ traceId, spanId, traceFlags: SAMPLED });
  return {
    ...shared,
    name: span.name.toWellFormed(),
    kind: KINDS[span.kind],
    spanContext: () => context(span),
    parentSpanContext: span.parentId === null ? undefined : context({ ...span, spanId: span.parentId }),
    startTime: timeOf(span.start),
    endTime: timeOf(span.end),
    status: { code: STATUS_CODES[span.status.code], message: span.status.message?.toWellFormed() },
    attributes: known(span.attributes),
    events: span.events.map(({ name, time, attributes }) => ({
      name,
      time: timeOf(time),
      attributes: known(attributes),
    })),
    links: span.links.map((link) => ({ context: context(link), attributes: known(link.attributes) })),
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  } as unknown as SdkSpan;
}

/** Half of a surrogate pair is not UTF-8, and a back end refuses the whole batch for it. */
function known(attributes: Attributes): Attributes {
  const kept: Attributes = {};
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "string") kept[key] = value.toWellFormed();
    else if (Array.isArray(value)) kept[key] = value.map((text) => text.toWellFormed());
    else if (value != null) kept[key] = value;
  }
  return kept;
}

function timeOf(seconds: number): [seconds: number, nanoseconds: number] {
  const micros = Math.round(Math.max(seconds, 0) * 1e6);
  return [Math.floor(micros / 1e6), (micros % 1e6) * 1000];
}
