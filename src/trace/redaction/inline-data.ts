// Images, audio and files that travel as base64: large, unreadable and of no use in a trace.
const DATA_URL =
  /data:([\w.+-]{1,40}\/[\w.+-]{1,100})?(?:;[\w-]{1,40}=[\w.-]{1,80}){0,4};base64,([A-Za-z\d+/]+={0,2})/g;
const PAYLOAD_FIELDS = new Set(["data", "base64", "file_data", "b64_json"]);
const BLOCK_TYPE = /^(?:base64|(?:input_)?(?:image|audio|video|file)|media|document)$/;
const BARE_FIELD_LENGTH = 256;

export function withoutDataUrls(text: string): string {
  // V8 finds up to six characters by their first, which is faster than its search for more.
  return text.includes(";base6")
    ? text.replace(DATA_URL, (_, type, data) => `[${described(type ?? "data", data)}]`)
    : text;
}

/** The type and size of a field that holds a content block's payload; undefined for any other. */
export function payloadMarker(block: Record<string, unknown>, field: string, value: string): string | undefined {
  if (!PAYLOAD_FIELDS.has(field) || value === "" || /[^A-Za-z\d+/=\r\n]/.test(value)) return undefined;
  if (block.source_type === "text" || block.type === "text") return undefined;
  const mediaType = block.mimeType ?? block.mime_type ?? block.media_type ?? block.mediaType;
  if (typeof mediaType === "string") return described(mediaType, value);
  if (typeof block.type === "string" && BLOCK_TYPE.test(block.type)) return described(block.type, value);
  if (typeof block.format === "string" && /^(?:wav|mp3|flac|opus|pcm16)$/.test(block.format)) {
    return described(`audio/${block.format}`, value);
  }
  if ("transcript" in block) return described("audio", value);
  return field !== "data" && value.length >= BARE_FIELD_LENGTH ? described("data", value) : undefined;
}

function described(type: string, base64: string): string {
  const padding = base64.endsWith("==") ? 2 : base64.endsWith("=") ? 1 : 0;
  return `${type}, ${Math.floor(((base64.length - padding) * 3) / 4)} bytes`;
}
