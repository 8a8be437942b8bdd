import type { ChatMessage, ChatRequest } from "../../trace/chat.js";
import type { DecisionStep, Run } from "../../trace/run.js";
import { topDecisions } from "./recorded-steps.js";
import type { LivePlan } from "./types.js";

const SAMPLING =
  "temperature top_p top_k min_p seed max_tokens max_completion_tokens frequency_penalty presence_penalty reasoning_effort".split(
    " ",
  );

/** Today's request with the recorded sampling settings, routed by the plan. */
export function liveRequest(run: Run, plan: LivePlan, today: ChatRequest): ReturnType<LivePlan["route"]> {
  const decisions = run.steps.filter((step) => step.type === "llm_decision");
  const nearest = (steps: DecisionStep[]): DecisionStep | undefined =>
    steps.find(({ step }) => step >= plan.from) ?? steps.at(-1);
  // An agent may use several models, each with its own settings.
  const like = nearest(decisions.filter(({ model }) => model === today.model)) ?? nearest(topDecisions(run));
  const request: ChatRequest = { ...today, messages: withReasoning(run, today.messages) };
  // A message log does not say how it was sampled.
  for (const name of run.source === "trace" ? SAMPLING : []) {
    const value = like?.request?.params[name];
    if (value === undefined) delete request[name];
    else request[name] = value;
  }
  const recordedModel = like?.model ?? run.model;
  const routed = plan.route({ ...request, ...(recordedModel !== null && { model: recordedModel }) }, recordedModel);
  const { stream, stream_options } = today;
  return {
    model: routed.model,
    request: { ...routed.request, model: routed.model.id, ...(stream === true && { stream, stream_options }) },
  };
}

/** Thinking models want their reasoning and signatures back, which the recorded requests hold and replayed replies lack. */
function withReasoning(run: Run, messages: ChatMessage[]): ChatMessage[] {
  const keyOf = ({ tool_calls }: ChatMessage): string =>
    JSON.stringify(tool_calls?.map(({ id, function: call }) => [id, call.name, call.arguments]));
  const recorded = new Map(
    run.messages.flatMap((entry) =>
      entry?.message.tool_calls ? [[keyOf(entry.message), entry.message] as const] : [],
    ),
  );
  return messages.map((message) => {
    const known = message.tool_calls && recorded.get(keyOf(message));
    if (!known) return message;
    const { name: _name, ...fields } = known;
    return {
      ...fields,
      ...message,
      tool_calls: known.tool_calls,
      ...(Array.isArray(known.content) && { content: known.content }),
    };
  });
}
