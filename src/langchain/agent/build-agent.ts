import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { SystemMessage } from "@langchain/core/messages";
import type { StructuredToolInterface } from "@langchain/core/tools";
import { type AgentMiddleware, type CreateAgentParams, createAgent, type ReactAgent } from "langchain";
import type { TracingOptions } from "../../record/recording.js";
import { loadSettings } from "../../settings/load-settings.js";
import type { SettingsOptions } from "../../settings/settings.js";
import { buildLlm } from "../model/build-llm.js";
import { chatTool } from "../model/call-params.js";
import { DecisionTracer } from "../tracer/decision-tracer.js";
import { harnessMetadata } from "../tracer/run-metadata.js";
import { harnessMiddleware } from "./harness-middleware.js";

/** Many models call tools without a word. Add this to your own agent's prompt to get stated reasons. */
export const REASON_INSTRUCTION =
  "Before each tool call, say in one sentence why you are making it, in the language of the task.";

const DEFAULT_PROMPT = "Use the tools to find the facts you need, then answer from what you found.";
/** Graph nodes per model call that middleware may add before LangGraph's own limit would cut in. */
const NODES_PER_STEP = 50;

export interface AgentOptions extends SettingsOptions {
  tools?: StructuredToolInterface[];
  /** `REASON_INSTRUCTION` is added to it. */
  systemPrompt?: string;
  middleware?: AgentMiddleware[];
  checkpointer?: CreateAgentParams["checkpointer"];
  /** Options for the agent's tracer. */
  tracing?: TracingOptions;
}

/** A ReAct agent that is traced and held to `[harness]`. `model` is a key from the settings, or a chat model. */
export function buildAgent(model: string | BaseChatModel = "default", options: AgentOptions = {}): ReactAgent {
  const { tools = [], systemPrompt: base = DEFAULT_PROMPT, middleware = [], checkpointer, tracing } = options;
  const config = loadSettings(options);
  const llm = typeof model === "string" ? buildLlm(model, { config }) : model;
  const systemPrompt = base.includes(REASON_INSTRUCTION) ? base : `${base}\n\n${REASON_INSTRUCTION}`.trimStart();
  const agent = createAgent({
    model: llm,
    tools,
    // Given as text, it would be sent as a list of parts, which some servers refuse.
    systemPrompt: new SystemMessage(systemPrompt),
    checkpointer,
    middleware: [harnessMiddleware(config.harness), ...middleware],
  });
  return agent.withConfig({
    callbacks: [new DecisionTracer({ config, ...tracing })],
    recursionLimit: (config.harness.max_steps + 1) * NODES_PER_STEP,
    metadata: harnessMetadata({
      model: "model" in llm && typeof llm.model === "string" ? llm.model : null,
      systemPrompt,
      tools: tools.map((tool) => chatTool(tool)),
      limits: config.harness,
    }),
  }) as ReactAgent;
}
