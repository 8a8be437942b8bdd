import type { ChatModelStreamEvent } from "@langchain/core/language_models/event";
import { replyFields } from "./reply-fields.js";
import type { ReplyPiece } from "./stream-reply.js";

/** A reply in LangChain's content-block protocol. Its own bridge from chunks loses reasoning and metadata. */
export async function* replyEvents(
  pieces: AsyncIterable<ReplyPiece>,
  id: string,
  author: string,
): AsyncGenerator<ChatModelStreamEvent> {
  let open: { kind: "text" | "reasoning"; text: string } | undefined;
  let index = 0;
  let hasStarted = false;
  for await (const piece of pieces) {
    if (!hasStarted) yield { event: "message-start", id };
    hasStarted = true;
    if (open && open.kind !== piece.kind) {
      yield { event: "content-block-finish", index: index++, content: blockOf(open.kind, open.text) };
      open = undefined;
    }
    if (piece.kind !== "reply") {
      if (!open) yield { event: "content-block-start", index, content: blockOf(piece.kind, "") };
      open = { kind: piece.kind, text: (open?.text ?? "") + piece.text };
      const delta =
        piece.kind === "text"
          ? ({ type: "text-delta", text: piece.text } as const)
          : ({ type: "reasoning-delta", reasoning: piece.text } as const);
      yield { event: "content-block-delta", index, delta };
      continue;
    }
    const { tool_calls, response_metadata, usage_metadata: usage } = replyFields(piece.reply, author);
    for (const call of tool_calls) {
      yield {
        event: "content-block-start",
        index,
        content: { ...call, type: "tool_call_chunk", args: JSON.stringify(call.args), index },
      };
      yield { event: "content-block-finish", index: index++, content: { ...call } };
    }
    if (usage) yield { event: "usage", usage };
    const reason = tool_calls.length > 0 ? "tool_use" : piece.reply.finish_reason === "length" ? "length" : "stop";
    yield { event: "message-finish", reason, responseMetadata: response_metadata, ...(usage && { usage }) };
  }
}

function blockOf(
  kind: "text" | "reasoning",
  text: string,
): { type: "text"; text: string } | { type: "reasoning"; reasoning: string } {
  return kind === "text" ? { type: "text", text } : { type: "reasoning", reasoning: text };
}
