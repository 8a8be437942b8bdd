import type { BaseLanguageModelInput, StructuredOutputMethodOptions } from "@langchain/core/language_models/base";
import {
  assembleStructuredOutputPipeline,
  createContentParser,
  createFunctionCallingParser,
} from "@langchain/core/language_models/structured_output";
import type { BaseMessage } from "@langchain/core/messages";
import type { Runnable } from "@langchain/core/runnables";
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { isRecord } from "../../trace/json.js";
import type { ChatGatewayCallOptions } from "./call-params.js";

type Model = Runnable<BaseLanguageModelInput, BaseMessage, ChatGatewayCallOptions>;
type Schema = Record<string, unknown>;

/** By default through a forced tool call, the one method that nearly every model behind a gateway has. */
export function structuredOutput(
  model: Model,
  schema: Schema,
  config: StructuredOutputMethodOptions<boolean> = {},
): Runnable {
  const { method = "functionCalling", includeRaw, strict } = config;
  const json = toJsonSchema(schema) as Schema;
  const isFunction = typeof json.name === "string" && isRecord(json.parameters);
  const name = isFunction ? String(json.name) : (config.name ?? "extract");
  const parameters = isFunction ? json.parameters : json;
  const described = { name, ...(typeof json.description === "string" && { description: json.description }) };
  if (method === "functionCalling") {
    const tools = [{ type: "function", function: { ...described, parameters } }];
    const bound = model.withConfig({
      outputVersion: "v0",
      tools,
      tool_choice: { type: "function", function: { name } },
      strict,
    });
    return assembleStructuredOutputPipeline(bound, createFunctionCallingParser(schema, name), includeRaw);
  }
  const json_schema = { ...described, schema: parameters, ...(strict !== undefined && { strict }) };
  const response_format = method === "jsonMode" ? { type: "json_object" } : { type: "json_schema", json_schema };
  return assembleStructuredOutputPipeline(
    model.withConfig({ outputVersion: "v0", response_format }),
    createContentParser(schema),
    includeRaw,
  );
}
