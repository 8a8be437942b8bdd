import { hash } from "node:crypto";
import { chatMessage, chatTool } from "../../read/formats/chat-shapes.js";
import { list } from "../../read/formats/shape.js";
import type { ModelRequest } from "../../record/step-recorder.js";
import { type ChatMessage, type ChatTool, contentText, isScriptedId } from "../../trace/chat.js";
import { isRecord, parseJson } from "../../trace/json.js";

/** One chat request, with what it takes to find its conversation. */
export interface Call {
  request: ModelRequest;
  /** For each message: its text, and a digest of its role, text and calls. */
  texts: string[];
  prints: string[];
  /** The place of the last assistant message, or -1. */
  replyAt: number;
  bytes: number;
  /** The run that the client's header names. */
  label: string | undefined;
  /** The client's SDK says that it has sent this before. */
  isRepeat: boolean;
  secrets: string[];
}

const messagesFault = list(chatMessage);
const toolsFault = list(chatTool);

/** A string says why the body is no chat request. Written as it is, it would read as a damaged line. */
export function readCall(body: Buffer, sender: Pick<Call, "label" | "isRepeat" | "secrets">): Call | string {
  const parsed: unknown = parseJson(new TextDecoder().decode(body));
  if (!isRecord(parsed)) return "its body is not a JSON object";
  const { model: givenModel, messages: givenMessages, tools: givenTools, ...params } = parsed;
  const fault = messagesFault(givenMessages);
  if (fault) return `messages${fault}`;
  const messages = givenMessages as ChatMessage[];
  const model = typeof givenModel === "string" ? givenModel : null;
  const tools = toolsFault(givenTools) ? undefined : (givenTools as ChatTool[]);
  // A value of another form, such as null, stays among the settings, so that the request rebuilds as it was.
  if (model === null && givenModel !== undefined) params.model = givenModel;
  if (!tools && givenTools !== undefined) params.tools = givenTools;
  const texts = messages.map(({ content }) => contentText(content));
  return {
    request: { model, messages, tools, params, exact: true, scripted: isScriptedId(model) },
    texts,
    prints: messages.map((message, at) => printOf(message, texts[at] ?? "")),
    replyAt: messages.findLastIndex(({ role }) => role === "assistant"),
    bytes: body.length,
    ...sender,
  };
}

export function digest(text: string): string {
  return hash("sha1", text, "base64");
}

/** The user's last words before message number `before`. */
export function lastUserText({ request, texts }: Call, before = texts.length): string | undefined {
  return texts[request.messages.findLastIndex(({ role }, at) => at < before && role === "user")];
}

function printOf({ role, content, tool_calls }: ChatMessage, text: string): string {
  // Conversations can differ in an image alone. Cache marks move from one request to the next, so they do not count.
  const media = Array.isArray(content) ? content.map((part) => part?.image_url ?? part?.input_audio ?? part?.file) : [];
  const rest = tool_calls || media.some(Boolean) ? JSON.stringify([tool_calls, media.filter(Boolean)]) : "";
  return digest(`${role}\n${text}${rest}`);
}
