import type { BaseChatModelCallOptions, BindToolsInput } from "@langchain/core/language_models/chat_models";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import type { ChatTool } from "../../trace/chat.js";
import type { Linked } from "../call-link.js";

export interface ChatGatewayCallOptions extends BaseChatModelCallOptions, Linked {
  tools?: BindToolsInput[];
  /** Asks for arguments that follow the tools' schemas exactly. */
  strict?: boolean;
  parallel_tool_calls?: boolean;
  response_format?: Record<string, unknown>;
  reasoning_effort?: string;
  seed?: number;
  temperature?: number;
  top_p?: number;
  /** Set by LangChain: which prompt of a batch this is. */
  promptIndex?: number;
}

export const PASSED_OPTIONS = ["response_format", "reasoning_effort", "seed", "temperature", "top_p"] as const;

/** The fields of a request that one call's options decide. */
export function callParams(options: Partial<ChatGatewayCallOptions>): Record<string, unknown> {
  const { tools = [], strict, stop, tool_choice, parallel_tool_calls } = options;
  const params: Record<string, unknown> = {};
  for (const name of PASSED_OPTIONS) if (options[name] !== undefined) params[name] = options[name];
  if (stop?.length) params.stop = [...stop];
  // Gateways refuse an empty list of tools, and a choice among none.
  if (tools.length === 0) return params;
  params.tools = tools.map((tool) => chatTool(tool, strict));
  if (tool_choice) params.tool_choice = toolChoice(tool_choice);
  if (parallel_tool_calls !== undefined) params.parallel_tool_calls = parallel_tool_calls;
  return params;
}

export function chatTool(tool: BindToolsInput, strict?: boolean): ChatTool {
  const converted = convertToOpenAITool(tool) as unknown as ChatTool;
  return strict === undefined || !converted.function
    ? converted
    : { ...converted, function: { ...converted.function, strict } };
}

function toolChoice(choice: string | object): string | object {
  if (choice === "any") return "required";
  if (typeof choice !== "string" || ["auto", "none", "required"].includes(choice)) return choice;
  return { type: "function", function: { name: choice } };
}
