import type { AIMessage, BaseMessage, ChatMessage as GenericMessage, ToolMessage } from "@langchain/core/messages";
import { type ChatMessage, type ChatToolCall, type ContentPart, contentText } from "../../trace/chat.js";
import { type Echo, withEcho } from "./echo.js";

type Converters = typeof import("@langchain/openai");

/** A history as it goes to the model `author`. The result shares nothing that middleware may later change in place. */
export async function wireMessages(messages: BaseMessage[], author: string): Promise<ChatMessage[]> {
  // The converters come with the whole OpenAI SDK, which text has no need to wait for.
  const converters = messages.some(hasMedia) ? await import("@langchain/openai") : undefined;
  return messages.map((message) => {
    if (message.type === "ai") return assistantTurn(message as AIMessage, author);
    const content = contentOf(message, converters);
    if (message.type === "tool") return { role: "tool", content, tool_call_id: (message as ToolMessage).tool_call_id };
    const role = roleOf(message);
    return message.name && role !== "assistant" ? { role, content, name: message.name } : { role, content };
  });
}

/** Never has a `name`, which `createAgent` sets and several providers refuse. */
function assistantTurn(message: AIMessage, author: string): ChatMessage {
  const turn: ChatMessage = { role: "assistant", content: contentText(message.content) };
  if (message.tool_calls?.length) {
    turn.tool_calls = message.tool_calls.map(
      ({ id = "", name, args }): ChatToolCall => ({
        id,
        type: "function",
        function: { name, arguments: JSON.stringify(args) },
      }),
    );
  }
  const echo = message.response_metadata?.echo as Echo | undefined;
  return echo?.author === author ? withEcho(turn, echo) : turn;
}

function roleOf(message: BaseMessage): string {
  if (message.type === "human") return "user";
  if (message.type === "generic") return (message as GenericMessage).role;
  return message.additional_kwargs?.__openai_role__ === "developer" ? "developer" : message.type;
}

function contentOf(message: BaseMessage, converters: Converters | undefined): ChatMessage["content"] {
  if (typeof message.content === "string") return message.content;
  if (!converters || !hasMedia(message)) return structuredClone(message.content) as ContentPart[];
  const [converted] = converters.convertMessagesToCompletionsMessageParams({ messages: [message] });
  return structuredClone(converted?.content) as ChatMessage["content"];
}

function hasMedia({ type, content }: BaseMessage): boolean {
  return type !== "ai" && Array.isArray(content) && content.some((part) => part.type !== "text");
}
