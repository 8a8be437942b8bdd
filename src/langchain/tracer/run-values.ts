// Finds the task in a run's input and the answer in its output, whatever kind of runnable it is.
import type { BaseMessage } from "@langchain/core/messages";
import type { ToolResult } from "../../record/tool-recorder.js";
import { contentText } from "../../trace/chat.js";
import { isRecord } from "../../trace/json.js";
import { isMessage, isToolMessage } from "./chat-messages.js";

const TASK_KEYS = ["messages", "input", "question", "query", "task", "prompt"];
const ANSWER_KEYS = ["structuredResponse", "output", "answer", "text", "result", "response"];

export function readInput(input: unknown): { task?: string; inputs?: unknown; resume?: true } {
  if (!isRecord(input) || isMessage(input)) return { task: lastUserText(input) };
  if (input.lg_name === "Command") {
    const inputs = { resume: input.resume, update: isRecord(input.update) ? rest(input.update) : undefined };
    return { inputs, resume: input.resume === undefined ? undefined : true };
  }
  // A graph is resumed from a static breakpoint by invoking it with null.
  if (input.input === null && Object.keys(input).length === 1) return { resume: true };
  const texts = Object.keys(input).filter((key) => typeof input[key] === "string");
  for (const key of texts.length === 1 ? [...TASK_KEYS, ...texts] : TASK_KEYS) {
    const task = lastUserText(input[key]);
    if (task) return { task, inputs: rest(input, key) };
  }
  return { inputs: rest(input) };
}

export function readOutput(output: unknown): { output?: unknown; outputs?: unknown } {
  if (isMessage(output)) return { output: answerIn(output) };
  if (!isRecord(output)) return { output };
  const key = ANSWER_KEYS.find((name) => output[name] !== undefined && output[name] !== "");
  if (key !== undefined) {
    const value = output[key];
    const last = Array.isArray(value) ? value.at(-1) : value;
    return { output: isMessage(last) ? answerIn(last) : value, outputs: rest(output, key) };
  }
  const last: unknown = Array.isArray(output.messages) ? output.messages.at(-1) : undefined;
  return isMessage(last) ? { output: answerIn(last), outputs: rest(output) } : { output: rest(output) };
}

/** What a tool returned: a ToolMessage, a graph `Command` that carries one, or any value. */
export function readToolOutput(output: unknown): ToolResult {
  if (isRecord(output) && output.lg_name === "Command") return readCommand(output);
  return isToolMessage(output) ? resultIn(output) : { output };
}

/** A command can carry the whole state, which is neither the tool's own words nor worth storing at every step. */
function readCommand({ update, goto }: Record<string, unknown>): ToolResult {
  const turn = messagesIn(update).filter(isRecord);
  const reply = turn.findLastIndex(({ role, type }) => role === "assistant" || type === "ai");
  const message = turn.slice(reply + 1).findLast(({ role, type }) => (role ?? type) === "tool");
  if (message) return resultIn(message);
  const nodes = [goto ?? []].flat().map((target) => (isRecord(target) ? target.node : target));
  return { output: { goto: nodes }, artifact: isRecord(update) ? rest(update) : undefined };
}

function resultIn({
  content,
  artifact,
  status,
}: {
  content?: unknown;
  artifact?: unknown;
  status?: unknown;
}): ToolResult {
  const isText = Array.isArray(content) && content.every((part) => part.type === "text");
  return { output: isText ? contentText(content) : content, artifact, failed: status === "error" };
}

/** The messages in a graph node's update. */
export function messagesIn(update: unknown): unknown[] {
  const messages = isRecord(update) ? (update.messages ?? update.output) : update;
  return Array.isArray(messages) ? messages : [];
}

function answerIn(message: BaseMessage): string | undefined {
  return message.type === "human" || message.type === "system" ? undefined : contentText(message.content);
}

/** Takes every form that LangChain does: text, a message, `{ role, content }`, `[role, content]`, or a list of them. */
export function lastUserText(value: unknown): string | undefined {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  for (const item of items.toReversed()) {
    if (typeof item === "string") return item;
    const [role, content] = Array.isArray(item) ? item : isRecord(item) ? [item.role ?? item.type, item.content] : [];
    if (role === "user" || role === "human") return contentText(content);
  }
  return undefined;
}

/** State without `taken` and without its messages, which the requests hold. Getters are left for `safeJson` to call. */
function rest(state: Record<string, unknown>, taken?: string): object | undefined {
  let kept: object | undefined;
  for (const key of Object.keys(state)) {
    if (key === taken || key === "messages" || key === "intermediateSteps") continue;
    const property = Object.getOwnPropertyDescriptor(state, key) ?? {};
    const { value } = property;
    if ((value === undefined && !property.get) || (Array.isArray(value) && isMessage(value[0]))) continue;
    kept = Object.defineProperty(kept ?? {}, key, property);
  }
  return kept;
}
