import { ToolMessage } from "@langchain/core/messages";
import type { StructuredTool, ToolRunnableConfig } from "@langchain/core/tools";
import type { ToolStep } from "../../trace/run.js";
import { recordedError } from "./recorded-steps.js";

/** `target` with other members. A proxy, since a copy would lose private fields and a change would reach other runs. */
export function overlay<Target extends object>(target: Target, members: Record<string, unknown>): Target {
  return new Proxy(target, {
    get: (_, key) => (Object.hasOwn(members, key) ? members[key as string] : Reflect.get(target, key)),
  });
}

/** What the tool's own function would have to return or throw for the recorded result. */
export function recordedResult(step: ToolStep, tool: StructuredTool, config?: ToolRunnableConfig): unknown {
  if (step.output === null) throw recordedError(step.error);
  const id = config?.toolCall?.id;
  const content =
    step.error && id
      ? new ToolMessage({ content: step.output, status: "error", name: tool.name, tool_call_id: id })
      : step.output;
  return tool.responseFormat === "content_and_artifact" ? [content, step.artifact ?? undefined] : content;
}
