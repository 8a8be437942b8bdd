import { setTimeout as sleep } from "node:timers/promises";
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { loadSettings } from "../../settings/load-settings.js";
import type { Settings, SettingsOptions } from "../../settings/settings.js";
import type { TraceEvent } from "../../trace/events.js";
import type { Run, Step } from "../../trace/run.js";
import { RunFolder } from "../../trace/run-folder.js";
import { buildLlm } from "../model/build-llm.js";
import { RunnerTracer } from "./runner-tracer.js";
import {
  type AgentFactory,
  fileAgent,
  importAgent,
  inputFor,
  invokeAgent,
  notRecorded,
  type TaskAgent,
} from "./task-agent.js";

export interface RunTaskOptions extends SettingsOptions {
  /** A key from the settings. Default: `default`. */
  model?: string;
  /** An agent, a function that makes one, or the path of a module that exports either. Default: the file reader. */
  agent?: string | TaskAgent | AgentFactory;
  /** The folder that the bundled agent may read. Default: the project's root. */
  root?: string;
  traceFile?: string;
  tags?: string[];
  metadata?: Record<string, unknown>;
  signal?: AbortSignal;
  /** Called as each step ends, with the run so far. */
  onStep?: (step: Step, run: Run) => void;
}

const MAX_END_WAIT_MS = 500;
const POLL_MS = 10;

/** Runs one task, traced, and returns the run. A run that fails is returned too, with its `status` and `error`. */
export async function runTask(task: string, options: RunTaskOptions = {}): Promise<Run> {
  if (task.trim() === "") {
    throw new DecisionTracerError({
      code: "empty_task",
      problem: "The task is empty.",
      fix: "Say what the agent is to do.",
    });
  }
  const { traceFile, tags, metadata, onStep } = options;
  // LangGraph listens on the signal, and Node warns of a leak where eleven runs share one.
  const signal = options.signal && AbortSignal.any([options.signal]);
  const config = loadSettings(options);
  const agent = await agentFor(options, config);
  let folder: RunFolder | undefined;
  const ended = new Set<Step>();
  const onEvent = (event: TraceEvent): void => {
    folder ??= new RunFolder(event.trace_id);
    const step = event.trace_id === folder.run.trace_id ? folder.add(event) : undefined;
    // A text agent's action is a second event for a decision that has ended.
    if (!step?.finished || ended.has(step)) return;
    ended.add(step);
    onStep?.(step, folder.run);
  };
  const tracer = new RunnerTracer({ config, traceFile, onEvent });
  const failure = await invokeAgent(agent, inputFor(agent, task), { callbacks: [tracer], tags, metadata, signal });
  // An aborted graph throws to its caller a moment before it tells its callbacks.
  for (let waited = 0; failure && folder?.run.status === "unfinished" && waited < MAX_END_WAIT_MS; waited += POLL_MS)
    await sleep(POLL_MS);
  if (!folder) throw failure ?? notRecorded();
  return Object.assign(folder.finish(), { file: tracer.root?.file ?? tracer.traceFile });
}

export async function agentFor({ agent, root, model: modelKey }: RunTaskOptions, config: Settings): Promise<TaskAgent> {
  const given = typeof agent === "string" ? await importAgent(agent) : (agent ?? fileAgent(root ?? config.root));
  const fix =
    "Export a function that takes the model, as in: export default ({ model }) => createAgent({ model, tools })";
  if (typeof given !== "function") {
    if (modelKey === undefined) return given;
    throw new DecisionTracerError({
      code: "bad_agent",
      problem: "This agent is already built, so its model cannot be chosen.",
      fix,
    });
  }
  let model: BaseChatModel | undefined;
  const made = await given({
    config,
    modelKey: modelKey ?? "default",
    get model(): BaseChatModel {
      model ??= buildLlm(modelKey, { config });
      return model;
    },
  });
  if (typeof made?.invoke === "function") return made;
  throw new DecisionTracerError({ code: "bad_agent", problem: "The agent's function returned no agent.", fix });
}
