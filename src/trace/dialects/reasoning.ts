import { contentText } from "../chat.js";
import { isRecord } from "../json.js";

type Fields = Record<string, unknown>;

/** The name under which thinking parts inside `content` are reported and kept. */
export const THINKING_PARTS = "thinking";

const TEXT_FIELDS = ["reasoning_content", "reasoning", "reasoning_text"];
const BLOCK_FIELDS = ["reasoning_details", "thinking_blocks"];
const OPAQUE_FIELDS = ["extra_content", "thought_signature", "reasoning_opaque"];
const BLOCK_TEXTS = ["text", "summary", "thinking"];

/** The reasoning in one message or delta. Gateways repeat it in several fields, so only the first counts. */
export function reasoningIn(message: Fields): { text: string; field: string } | null {
  for (const field of TEXT_FIELDS) {
    const text = message[field];
    if (typeof text === "string" && text !== "") return { text, field };
  }
  for (const field of BLOCK_FIELDS) {
    const text = blocksText(message[field]);
    if (text !== "") return { text, field };
  }
  const text = contentText(message.thinking) || blocksText(thinkingParts(message));
  return text === "" ? null : { text, field: THINKING_PARTS };
}

/** Adds to `echo` what the model expects back on later turns, in the form that a whole message has. */
export function addEcho(echo: Fields, message: Fields): void {
  for (const field of TEXT_FIELDS) {
    const text = message[field];
    // An empty `reasoning_content` is kept: DeepSeek checks that the field is there.
    if (typeof text === "string" && (text !== "" || field === "reasoning_content"))
      echo[field] = `${echo[field] ?? ""}${text}`;
  }
  for (const field of OPAQUE_FIELDS) if (message[field]) echo[field] = message[field];
  for (const field of BLOCK_FIELDS) addBlocks(echo, field, records(message[field]));
  addBlocks(echo, THINKING_PARTS, thinkingParts(message));
}

function addBlocks(echo: Fields, field: string, pieces: Fields[]): void {
  for (const [position, piece] of pieces.entries()) {
    echo[field] ??= [];
    const blocks = echo[field] as Fields[];
    const last = blocks.at(-1);
    // Blocks that arrive side by side are distinct, unless they say otherwise by index.
    if (last && (position === 0 || piece.index !== undefined) && continues(last, piece)) extend(last, piece);
    else blocks.push(structuredClone(piece));
  }
}

/** A signature closes a block, and encrypted ones come whole. */
function continues(block: Fields, piece: Fields): boolean {
  const isClosed = Boolean(block.signature || block.data || piece.data);
  return !isClosed && block.type === piece.type && block.index === piece.index;
}

function extend(block: Fields, piece: Fields): void {
  for (const [name, value] of Object.entries(piece)) {
    const before = block[name];
    const first = Array.isArray(before) && before.length === 1 ? records(before)[0] : undefined;
    if (!BLOCK_TEXTS.includes(name)) {
      if (value && name !== "__proto__") block[name] = value;
    } else if (first && typeof first.text === "string") first.text += contentText(value);
    else if (Array.isArray(value)) block[name] = [{ type: "text", text: contentText(before) + contentText(value) }];
    else block[name] = contentText(before) + contentText(value);
  }
}

function blocksText(blocks: unknown): string {
  let text = "";
  for (const block of records(blocks))
    text += contentText(block.text) || contentText(block.summary) || contentText(block.thinking ?? block.reasoning);
  return text;
}

function thinkingParts({ content }: Fields): Fields[] {
  return records(content).filter(
    ({ type }) => type === "thinking" || type === "redacted_thinking" || type === "reasoning",
  );
}

function records(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}
