// A trace is data from outside: it chooses no host, and none of its fields reach a gateway unless they are known.
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { modelParams } from "../gateway/model-params.js";
import { type ResolvedModel, resolveModel } from "../settings/resolve-model.js";
import type { Settings } from "../settings/settings.js";
import { type ChatMessage, type ChatRequest, type ContentPart, contentText } from "../trace/chat.js";

const SAMPLING = ["temperature", "top_p", "seed", "stop", "frequency_penalty", "presence_penalty", "response_format"];
const TOOL_SETTINGS = ["tool_choice", "parallel_tool_calls"];
const LIMITS = ["max_tokens", "max_completion_tokens"];
/** Settings that only the recorded model is known to accept. */
const VENDOR_SETTINGS = [
  ...["top_k", "min_p", "repetition_penalty", "logit_bias", "verbosity"],
  ...["reasoning_effort", "reasoning", "thinking", "enable_thinking", "thinking_budget"],
];

/** The model that the user names, else the one candidate whose id is the recorded model. */
export function targetFor(settings: Settings, recordedModel: string | null, modelKey?: string): ResolvedModel {
  if (modelKey !== undefined) return resolveModel(settings, modelKey);
  const own = ownTarget(settings, recordedModel);
  if (own) return own;
  const [first, ...others] = recordedTargets(settings, recordedModel);
  const keys = [...settings.models.candidates.keys()];
  const problem = first
    ? `Candidates on different servers have the id ${recordedModel}: ${[first, ...others].map(({ key }) => key).join(", ")}.`
    : recordedModel === null
      ? "This step does not name its model."
      : `This step ran on ${recordedModel}, which is not a model in the settings.`;
  const choose =
    keys.length > 0 ? `name one with --model (${keys.join(", ")})` : "create the settings with: decision-tracer init";
  const fix = `Its text is sent only where you say: add the model under [models.candidates], or ${choose}.`;
  throw new DecisionTracerError({ code: "no_target", problem, fix });
}

/** The recorded model as the settings know it, unless that leaves open which server it ran on. */
export function ownTarget(settings: Settings, recordedModel: string | null): ResolvedModel | undefined {
  const [first, ...others] = recordedTargets(settings, recordedModel);
  return others.every(({ base_url }) => base_url === first?.base_url) ? first : undefined;
}

/** The models in the settings whose id, not whose key, is the recorded one. */
export function recordedTargets(settings: Settings, recordedModel: string | null): ResolvedModel[] {
  const { candidates, default: fallback } = settings.models;
  const keys = [...candidates].flatMap(([key, { id }]) => (id === recordedModel ? key : []));
  const all = keys.length === 0 && fallback !== null ? ["default"] : keys;
  return all.map((key) => resolveModel(settings, key)).filter(({ id }) => id === recordedModel);
}

/** A recorded request, fit to be sent to `target`: the recorded sampling settings, and nothing that runs or fetches. */
export function portableRequest(request: ChatRequest, target: ResolvedModel): ChatRequest {
  const isSame = request.model === target.id;
  // A provider's built-in tools run on its side, and an experiment must run nothing.
  const tools = request.tools?.filter((tool) => tool.type === "function" && tool.function) ?? [];
  const names = [
    ...SAMPLING,
    ...(tools.length > 0 ? TOOL_SETTINGS : []),
    ...(isSame ? [...LIMITS, ...VENDOR_SETTINGS] : []),
  ];
  const recorded = names.flatMap((name) => (request[name] == null ? [] : [[name, request[name]]]));
  return {
    ...modelParams(isSame ? { id: target.id, extra_body: target.extra_body } : target),
    ...Object.fromEntries(recorded),
    messages: request.messages.map((message) => portableMessage(message, isSame)),
    ...(tools.length > 0 && { tools }),
  };
}

/** Reasoning and signatures go back only to the model that made them. */
function portableMessage(message: ChatMessage, isSameModel: boolean): ChatMessage {
  const { role, content, name, tool_calls, tool_call_id, ...vendor } = message;
  const keeps = (part: ContentPart): boolean => part.type === "text" || (isSameModel && /thinking$/.test(part.type));
  // An image's address would be fetched, and the trace holds only a marker for inline data.
  const isWhole = !Array.isArray(content) || content.every(keeps);
  const calls = isSameModel
    ? tool_calls
    : tool_calls?.map(({ id, type, function: call }) => ({ id, type, function: call }));
  return {
    role,
    content: isWhole ? content : contentText(content) || "[media]",
    ...(name && role !== "assistant" && role !== "tool" && { name }),
    ...(calls?.length && { tool_calls: calls }),
    ...(tool_call_id != null && { tool_call_id }),
    ...(isSameModel && vendor),
  };
}
