import type { GatewayReply } from "../../gateway/reply/reply-builder.js";
import { type ReplayScope, replayScope } from "../../record/replay-scope.js";
import type { ResolvedModel } from "../../settings/resolve-model.js";
import type { ChatRequest } from "../../trace/chat.js";

/** A recorded outcome, or a call to make in place of the model's own. `check` may refuse that call's reply. */
export type Answer =
  | { reply: GatewayReply }
  | { error: Error }
  | { model: ResolvedModel; request: ChatRequest; check(reply: GatewayReply): void };

/** Decides what becomes of a request, in the gateway's place. */
export type StandIn = (request: ChatRequest) => Answer;

export interface ModelScope extends ReplayScope {
  standIn: StandIn;
}

export function currentStandIn(): StandIn | undefined {
  return replayScope<ModelScope>()?.standIn;
}
