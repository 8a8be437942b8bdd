import type { Serialized } from "@langchain/core/load/serializable";
import { type ChatTool, isScriptedId } from "../../trace/chat.js";
import { isRecord } from "../../trace/json.js";

export interface ModelExtra {
  options?: Record<string, unknown>;
  invocation_params?: Record<string, unknown>;
}

export interface HandedSettings {
  model: string | null;
  tools: ChatTool[] | undefined;
  params: Record<string, unknown>;
}

/** The model, tools and settings of a call, as far as callbacks show them. */
export function handedSettings(
  extra: ModelExtra | undefined,
  metadata: Record<string, unknown> | undefined,
): HandedSettings {
  // `stream` is left out because it says what the model was made with, not what it did.
  const { model, model_name, tools, stream: _stream, ...params } = extra?.invocation_params ?? {};
  const name = model ?? model_name ?? metadata?.ls_model_name;
  const offered = tools ?? extra?.options?.tools;
  if (extra?.options?.stop !== undefined) params.stop ??= extra.options.stop;
  return {
    model: typeof name === "string" ? name : null,
    tools: Array.isArray(offered) ? chatTools(offered) : undefined,
    params,
  };
}

export function isScripted(model: string | null, serialized: Serialized | undefined): boolean {
  return isScriptedId(model) || serialized?.id?.at(-1)?.startsWith("Fake") === true;
}

/** Tools in OpenAI's, Anthropic's or Google's form, or LangChain tool objects. */
function chatTools(offered: unknown[]): ChatTool[] {
  const tools: ChatTool[] = [];
  for (const tool of offered) {
    if (!isRecord(tool)) continue;
    if (isRecord(tool.function)) tools.push(tool as ChatTool);
    else if (Array.isArray(tool.functionDeclarations)) tools.push(...chatTools(tool.functionDeclarations));
    else tools.push(flatTool(tool));
  }
  return tools;
}

function flatTool(tool: Record<string, unknown>): ChatTool {
  const { name, description } = tool;
  const parameters = tool.parameters ?? tool.input_schema;
  // A provider's built-in tool has neither, and is kept as it is.
  if (typeof name !== "string" || (description === undefined && parameters === undefined))
    return { type: "builtin", ...tool };
  return { type: "function", function: { name, description: description as string | undefined, parameters } };
}
