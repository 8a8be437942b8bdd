export { type CheckOptions, checkBenchmarks } from "./check/check.js";
export { baselineHistory, type HistoryOptions } from "./check/history.js";
export { exampleModels } from "./example-models.js";
export { type BaselineOptions, matchers, type RunMatchers } from "./matchers.js";
export { type ReplayOptions, replay } from "./replay.js";
export { type ReplayModel, replayModel, replayTools } from "./replay-model.js";
export { type Demo, runDemo } from "./run-demo.js";
export {
  type ScriptedGateway,
  type ScriptedGatewayOptions,
  type ScriptedModel,
  startScriptedGateway,
} from "./scripted-gateway.js";
export type { ScriptedReply, ScriptedTurn } from "./scripted-reply.js";
