import { AIMessageChunk } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import { replyFields } from "./reply-fields.js";
import type { ReplyPiece } from "./stream-reply.js";

/** One piece of a reply as a chunk of the message `id`. Tool calls are in the last alone, whole. */
export function chunkOf(piece: ReplyPiece, id: string, author: string): ChatGenerationChunk {
  const text = piece.kind === "text" ? piece.text : "";
  if (piece.kind !== "reply") {
    const additional_kwargs = piece.kind === "reasoning" ? { reasoning_content: piece.text } : {};
    return new ChatGenerationChunk({ text, message: new AIMessageChunk({ id, content: text, additional_kwargs }) });
  }
  const { tool_calls, ...fields } = replyFields(piece.reply, author);
  const tool_call_chunks = tool_calls.map((call, index) => ({
    ...call,
    type: "tool_call_chunk" as const,
    index,
    args: JSON.stringify(call.args),
  }));
  return new ChatGenerationChunk({
    text,
    message: new AIMessageChunk({ id, content: text, tool_call_chunks, ...fields }),
  });
}
