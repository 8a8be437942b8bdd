export {
  type ScriptedGateway,
  type ScriptedGatewayOptions,
  type ScriptedModel,
  startScriptedGateway,
} from "./scripted-gateway.js";
export type { ScriptedReply, ScriptedTurn } from "./scripted-reply.js";
