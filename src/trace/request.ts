import type { ChatMessage, ChatRequest, ChatTool } from "./chat.js";
import type { Alteration } from "./events.js";
import { expandRanges } from "./ranges.js";
import type { DecisionStep, Run } from "./run.js";

export interface RebuiltRequest {
  /** In OpenAI chat form. */
  request: ChatRequest;
  /** `sent` is the body that went out; `handed` is rebuilt from the messages a model was given. */
  basis: "sent" | "handed";
  /** Everything that keeps it from equalling the original. `missing` is a part whose line is lost. */
  altered: (Alteration | "missing")[];
}

export const MISSING_MESSAGE: ChatMessage = { role: "user", content: "[missing from the trace]" };

/** What the model saw at a decision, or null where that was not recorded. Messages are shared: do not change them. */
export function requestOf(run: Run, step: DecisionStep): RebuiltRequest | null {
  if (!step.request) return null;
  const altered = new Set<Alteration | "missing">(step.request.altered);
  const note = (entry: Pick<RebuiltRequest, "altered"> | undefined): void => {
    for (const kind of entry?.altered ?? ["missing" as const]) altered.add(kind);
  };

  const messages = expandRanges(step.request.messages).map((id) => {
    note(run.messages[id]);
    return run.messages[id]?.message ?? MISSING_MESSAGE;
  });
  const request: ChatRequest = {
    ...(step.model === null ? {} : { model: step.model }),
    ...step.request.params,
    messages,
  };
  if (step.request.tools) {
    request.tools = expandRanges(step.request.tools).flatMap((id): ChatTool[] => {
      const entry = run.tools[id];
      note(entry);
      return entry ? [entry.tool] : [];
    });
  }
  return { request, basis: step.request.exact ? "sent" : "handed", altered: [...altered] };
}
