import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { type ChatMessage, contentText, isSystem, parseArguments } from "../../trace/chat.js";
import { requestOf } from "../../trace/request.js";
import type { DecisionStep, Run } from "../../trace/run.js";
import { inputFor, type TaskAgent } from "../agent/task-agent.js";
import { topDecisions } from "./recorded-steps.js";

/** The decisions at which the agent was invoked. A message log has one for each turn of the user's. */
export function invocationsOf(run: Run): DecisionStep[] {
  const decisions = topDecisions(run);
  if (run.source !== "messages") return decisions.slice(0, 1);
  return decisions.filter((step) => requestOf(run, step)?.request.messages.at(-1)?.role === "user");
}

/** The input that starts this turn: its task, after whatever the thread held by then. */
export function turnInput(run: Run, turn: DecisionStep, agent: TaskAgent): never {
  const said = (requestOf(run, turn)?.request.messages ?? []).filter((message) => !isSystem(message));
  const asked = contentText(said.findLast(({ role }) => role === "user")?.content);
  const task = run.source === "messages" ? asked : (run.task ?? asked);
  // Where the prompt is a template around the task, it is the agent's to make again.
  const end = said.findLastIndex(({ role, content }) => role === "user" && contentText(content) === task) + 1;
  const messages = said.slice(0, end).map(langChainMessage);
  if (!agent.inputKeys) return end > 0 ? ({ messages } as never) : inputFor(agent, task);
  return { input: task, chat_history: messages.slice(0, -1) } as never;
}

function langChainMessage({ role, content, tool_calls = [], tool_call_id = "" }: ChatMessage): BaseMessage {
  const fields = { content: (content ?? "") as string };
  if (role === "tool") return new ToolMessage({ ...fields, tool_call_id });
  if (role !== "assistant") return new HumanMessage(fields);
  const calls = tool_calls.map(({ id, function: call }) => ({
    id,
    name: call.name,
    args: Object(parseArguments(call.arguments)),
  }));
  return new AIMessage({ content: contentText(content), tool_calls: calls });
}
