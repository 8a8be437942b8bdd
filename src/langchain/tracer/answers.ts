// Unknown tools, arguments that fail the schema and calls refused by middleware fire no tool callbacks.
// They show only as the answer that the model is given.
import type { AIMessage } from "@langchain/core/messages";
import type { StepRecorder } from "../../record/step-recorder.js";
import { contentText } from "../../trace/chat.js";
import { observationAfter } from "../../trace/react-text.js";
import { chatToolCalls, isMessage, isToolMessage } from "./chat-messages.js";
import { readToolOutput } from "./run-values.js";

/** Classic executors and `responseFormat` give their refusals no error status. */
const REFUSAL =
  /^\S+ is not a valid tool|^Invalid or incomplete tool input|^Failed to parse structured output|^The model has called multiple tools/;

/** Hands the recorder the tool results at the end of `messages`. Earlier ones belong to earlier turns. */
export function takeAnswers(steps: StepRecorder, messages: readonly unknown[]): void {
  for (let at = messages.findLastIndex(isReply) + 1; at < messages.length; at++) {
    const message = messages[at];
    if (!isToolMessage(message)) continue;
    const { output, failed } = readToolOutput(message);
    const refused = failed === true || (typeof output === "string" && REFUSAL.test(output));
    steps.tools.answer({ id: message.tool_call_id ?? "", tool: message.name, output, failed: refused });
  }
}

/** The same for a text agent, whose answer stands in the next prompt. */
export function takeObservation(steps: StepRecorder, prompt: unknown): void {
  const [call] = steps.notBegun;
  const reply = steps.last?.reply;
  if (!call || !reply || reply.tool_calls.length > 0) return;
  const output = observationAfter(contentText(prompt), reply.text);
  if (output !== null) steps.tools.answer({ id: call.id, tool: call.tool, output, failed: true });
}

/** Takes over the calls that a paused run left open, which a reviewer may now refuse. False if there are none. */
export function takeOpenCalls(steps: StepRecorder, messages: readonly unknown[]): boolean {
  const at = messages.findLastIndex(isReply);
  if (at < 0) return false;
  const answered = new Set(
    messages
      .slice(at)
      .filter(isToolMessage)
      .map(({ tool_call_id }) => tool_call_id),
  );
  const open = chatToolCalls(messages[at] as AIMessage).filter(({ id }) => !answered.has(id));
  steps.ask(open);
  return open.length > 0;
}

function isReply(message: unknown): boolean {
  return isMessage(message) && message.type === "ai";
}
