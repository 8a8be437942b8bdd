import type { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { Reply } from "../../trace/chat.js";
import { excerpt, failure } from "../failure/failure.js";
import type { Target } from "../target.js";
import { argumentsOf } from "./tool-calls.js";

const TOKEN_LIMIT = /^(?:length|max_tokens|model_length)$/i;
const FILTERED = /^(?:content_filter|safety|sensitive|refusal|recitation|prohibited_content)/i;
const BROKEN = /error|^insufficient_system_resource$|^abort/i;
const MEANT_TO_CALL = /tool_calls|function_call|tool_use/i;

/** What is wrong with a reply that arrived in full, if anything. */
export function checkReply(reply: Reply, target: Target): DecisionTracerError | null {
  const finish = reply.finish_reason ?? "";
  const { id } = target.model;
  const reason = (): string => `finish reason "${excerpt(finish, target)}"`;
  if (BROKEN.test(finish)) {
    return failure(
      "incomplete_reply",
      `The gateway broke off the reply of ${id} (${reason()}).`,
      "Try again, or use another model.",
    );
  }
  const isCut = TOKEN_LIMIT.test(finish);
  const last = reply.tool_calls.at(-1);
  // With the token limit reached, a call without arguments is one whose arguments never came.
  const bad = reply.tool_calls.find(
    (call) =>
      call.function.name === "" ||
      !argumentsOf(call) ||
      (isCut && call === last && call.function.arguments.trim() === ""),
  );
  const isEmpty = !last && !hasAnswer(reply.text);
  if (isCut && (bad || isEmpty)) {
    return failure(
      "reply_cut_off",
      `${id} reached its token limit ${bad ? "inside a tool call, so none of the reply's calls was run" : "before it gave any answer"}.`,
      "Raise max_tokens for this candidate, or ask for less in one step.",
    );
  }
  if (bad) {
    const flaw = bad.function.name === "" ? "without naming it" : "with arguments that are not a JSON object";
    return failure(
      "malformed_tool_call",
      `${id} called a tool ${flaw}, so none of the reply's calls was run.`,
      "Try again, simplify the tool's schema, or use a model that is better at tool calls.",
    );
  }
  if (!isEmpty) return null;
  if (FILTERED.test(finish)) {
    return failure(
      "content_filtered",
      `The reply of ${id} was withheld by a content filter (${reason()}).`,
      "Reword the request, or use another model.",
    );
  }
  if (MEANT_TO_CALL.test(finish)) {
    return failure(
      "malformed_tool_call",
      `${id} meant to call a tool (${reason()}), but the reply holds no call.`,
      "Try again, or use another model: this one's calls do not get through the gateway.",
    );
  }
  return finish === ""
    ? failure(
        "empty_reply",
        `The reply of ${id} has no text, no tool call and no finish reason.`,
        "Try again, or use another model.",
      )
    : null;
}

function hasAnswer(text: string): boolean {
  const start = text.trimStart();
  if (!start.startsWith("<think>")) return start !== "";
  const end = start.indexOf("</think>");
  return end >= 0 && start.slice(end + "</think>".length).trim() !== "";
}
