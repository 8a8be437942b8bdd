import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { checkEdits, type Edits, editor, hasEdits } from "../experiment/edits.js";
import { portableRequest, recordedTargets, targetFor } from "../experiment/target.js";
import { readApiKey } from "../gateway/api-key.js";
import { modelParams } from "../gateway/model-params.js";
import { checkRecording } from "../langchain/replay/check-recording.js";
import { topDecisions } from "../langchain/replay/recorded-steps.js";
import { type ReplayRunOptions, replayRun } from "../langchain/replay/replay-run.js";
import type { LivePlan, ReplayResult } from "../langchain/replay/types.js";
import { loadSettings } from "../settings/load-settings.js";
import { resolveModel } from "../settings/resolve-model.js";
import type { Settings, SettingsOptions } from "../settings/settings.js";
import { requestOf } from "../trace/request.js";
import type { Run } from "../trace/run.js";

export interface ReplayOptions
  extends SettingsOptions,
    Pick<ReplayRunOptions, "agent" | "root" | "traceFile" | "signal"> {
  /** The step from which the run goes on live. Without it no model is called. */
  from?: number;
  /** Changes to every live request. */
  edits?: Edits;
  /** A key from the settings: where live calls go or, offline, the model to compare with. Default: the recorded one. */
  model?: string;
  /** Executes tools instead of giving their recorded results: all of them, or those from step `from`. */
  liveTools?: boolean;
  /** What the agent is invoked with. Default: the recorded task, after the thread's history. */
  input?: unknown;
}

/** Runs today's agent against a recording, and returns the first place where it differs. */
export async function replay(run: Run, options: ReplayOptions = {}): Promise<ReplayResult> {
  const { from, edits = {}, model, ...rest } = options;
  checkRecording(run, from);
  const config = loadSettings(options);
  if (from === undefined && hasEdits(edits)) {
    const fix = "Say where the run goes on live with --from N.";
    throw new DecisionTracerError({ code: "bad_option", problem: "An edit cannot change a recorded reply.", fix });
  }
  const plan = from === undefined ? undefined : livePlan(run, config, from, edits, model);
  const result = await replayRun(run, { ...rest, ...todaysModel(run, config, plan ? undefined : model), plan });
  if (hasEdits(edits) && result.live.decisions > 0)
    result.notes.push(
      "Live requests were edited. Tool steps show their results as recorded; explain --step shows what the model saw.",
    );
  return result;
}

/** Checks the target, its key and the edits, so that a mistake costs no call and leaves no run. */
function livePlan(run: Run, config: Settings, from: number, edits: Edits, modelKey?: string): LivePlan {
  const decisions = topDecisions(run);
  const first = decisions.find(({ step }) => step >= from) ?? decisions.at(-1);
  readApiKey(targetFor(config, first?.model ?? run.model, modelKey));
  const recorded = first && requestOf(run, first);
  if (recorded) checkEdits(run, edits, recorded.request);
  const edit = editor(run, edits);
  return {
    from,
    route(request, recordedModel) {
      const model = targetFor(config, recordedModel, modelKey);
      return { model, request: portableRequest(edit(request), model) };
    },
  };
}

/** The candidate that stands for the recorded model today. Where there is none, its id alone does. */
function todaysModel(
  run: Run,
  config: Settings,
  named?: string,
): Pick<ReplayRunOptions, "config" | "modelKey" | "knowsModel"> {
  if (named !== undefined) return { config, modelKey: resolveModel(config, named).key, knowsModel: true };
  const params = run.steps.find((step) => step.type === "llm_decision")?.request?.params ?? {};
  const targets = recordedTargets(config, run.model);
  const { temperature } = params;
  const target = targets.find((candidate) => modelParams(candidate).temperature === temperature) ?? targets[0];
  if (target) return { config, modelKey: target.key, knowsModel: true };
  const modelKey = "(recorded)";
  const candidates = new Map([...config.models.candidates, [modelKey, { id: run.model ?? "unknown" }]]);
  return {
    config: { ...config, models: { default: config.models.default ?? modelKey, candidates } },
    modelKey,
    knowsModel: false,
  };
}
