// Reasoning and signatures are kept in `response_metadata`: checkpointers store it, and every streaming path carries it.
import { hash } from "node:crypto";
import { endpoints, shownUrl } from "../../gateway/endpoints.js";
import type { GatewayReply } from "../../gateway/reply/reply-builder.js";
import type { ResolvedModel } from "../../settings/resolve-model.js";
import { type ChatMessage, type ContentPart, contentText } from "../../trace/chat.js";
import { THINKING_PARTS } from "../../trace/dialects/reasoning.js";

type Fields = Record<string, unknown>;

export interface Echo {
  /** The model that made the reply, and the only one to get this back. */
  author: string;
  message: Fields;
  /** The vendor's fields of each tool call that has any, with its id. */
  calls: ({ id: string } & Fields)[];
}

/** Stands for a model at a gateway, without putting the URL into stored messages. */
export function authorOf({ id, base_url }: ResolvedModel): string {
  return hash("sha256", `${shownUrl(endpoints(base_url).chat)} ${id}`).slice(0, 16);
}

export function echoOf({ echo, tool_calls }: GatewayReply, author: string): Echo | undefined {
  const calls = tool_calls
    .map(({ type: _type, function: _function, ...rest }) => rest)
    .filter((rest) => Object.keys(rest).length > 1);
  // Beside `reasoning_details`, `reasoning` is a copy for display.
  const { reasoning: _copy, ...withoutCopy } = echo;
  const message = echo.reasoning_details ? withoutCopy : echo;
  return calls.length > 0 || Object.keys(message).length > 0 ? { author, message, calls } : undefined;
}

/** The assistant's turn with its reasoning and signatures back in place. */
export function withEcho(turn: ChatMessage, { message, calls }: Echo): ChatMessage {
  const { [THINKING_PARTS]: thinking, ...fields } = message;
  const echoed: ChatMessage = { ...turn, ...fields };
  if (Array.isArray(thinking)) {
    const text = contentText(turn.content);
    echoed.content = [...(thinking as ContentPart[]), ...(text === "" ? [] : [{ type: "text", text }])];
  }
  if (turn.tool_calls && calls.length > 0) {
    echoed.tool_calls = turn.tool_calls.map((call) => ({ ...call, ...calls.find(({ id }) => id === call.id) }));
  }
  return echoed;
}
