import type { BaseChatModelParams } from "@langchain/core/language_models/chat_models";
import { ChatGateway } from "../model/chat-gateway.js";
import type { StandIn } from "../model/stand-in.js";

/** A chat model with no gateway of its own: every request goes to `standIn`. */
export function gatewayDouble(
  id: string | null,
  standIn: StandIn,
  { params, ...fields }: BaseChatModelParams & { params?: Record<string, unknown> } = {},
): ChatGateway {
  const model = {
    id: id ?? "unknown",
    key: "replay",
    base_url: "http://replay.invalid",
    api_key_env: "",
    timeout_seconds: 0,
    extra_body: params,
  };
  const unnamed: StandIn = (request) => standIn({ ...request, model: undefined });
  return new ChatGateway(
    { model, apiKey: null, streaming: undefined, standIn: id === null ? unnamed : standIn },
    fields,
  );
}
