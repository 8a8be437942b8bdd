import type { BaseChatModelParams } from "@langchain/core/language_models/chat_models";
import { readApiKey } from "../../gateway/api-key.js";
import { loadSettings } from "../../settings/load-settings.js";
import { resolveModel } from "../../settings/resolve-model.js";
import type { SettingsOptions } from "../../settings/settings.js";
import { ChatGateway } from "./chat-gateway.js";
import { currentStandIn } from "./stand-in.js";

export interface BuildLlmOptions extends SettingsOptions, Pick<BaseChatModelParams, "callbacks" | "tags" | "metadata"> {
  /** These two beat the candidate's own. */
  temperature?: number;
  maxTokens?: number;
  /** More fields for the request body, laid over the candidate's `extra_body`. */
  extraBody?: Record<string, unknown>;
  /** True: always ask for a stream. False: never. By default, only when the caller streams. */
  streaming?: boolean;
}

/** The LangChain chat model for `default`, a candidate's key or a model id in the settings. Throws where its key is missing. */
export function buildLlm(modelKey = "default", options: BuildLlmOptions = {}): ChatGateway {
  const { temperature, maxTokens, extraBody, streaming, callbacks, tags, metadata } = options;
  const candidate = resolveModel(loadSettings(options), modelKey);
  const model = {
    ...candidate,
    temperature: temperature ?? candidate.temperature,
    max_tokens: maxTokens ?? candidate.max_tokens,
    extra_body: { ...candidate.extra_body, ...extraBody },
  };
  // A replay needs no key.
  const apiKey = currentStandIn() ? undefined : readApiKey(model);
  return new ChatGateway({ model, apiKey, streaming }, { callbacks, tags, metadata });
}
