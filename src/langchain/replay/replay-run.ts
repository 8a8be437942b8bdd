import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { redactorOf } from "../../analysis/redact-run.js";
import { isAsRecorded } from "../../analysis/request-diff.js";
import { inReplayScope } from "../../record/replay-scope.js";
import type { Settings } from "../../settings/settings.js";
import type { Run } from "../../trace/run.js";
import { agentFor, type RunTaskOptions } from "../agent/run-task.js";
import { RunnerTracer } from "../agent/runner-tracer.js";
import { importAgent, invokeAgent, notRecorded, type TaskAgent } from "../agent/task-agent.js";
import { checkTools, Guard } from "./guard.js";
import { intercept } from "./intercept.js";
import { Playback } from "./playback.js";
import { invocationsOf, turnInput } from "./replay-input.js";
import { Session } from "./session.js";
import type { LivePlan, ReplayDifference, ReplayResult } from "./types.js";

export interface ReplayRunOptions extends Pick<RunTaskOptions, "agent" | "root" | "traceFile" | "signal"> {
  config: Settings;
  /** The model that an agent's function is given, and whether its settings are today's. */
  modelKey: string;
  knowsModel: boolean;
  plan?: LivePlan;
  liveTools?: boolean;
  input?: unknown;
}

/** Runs the agent against a recording that has passed `checkRecording`. */
export async function replayRun(run: Run, options: ReplayRunOptions): Promise<ReplayResult> {
  const { config, plan, liveTools = false, knowsModel } = options;
  const redactor = redactorOf({ settings: config });
  const session = new Session(run, new Playback(run, { redactor, settings: knowsModel }), plan, liveTools);
  const release = intercept();
  try {
    await inReplayScope(session, async () => {
      const agent = await todaysAgent(options);
      checkTools(session, agent);
      await play(session, agent, options);
    });
  } finally {
    release();
  }
  const { stopped, replayed, live } = session;
  if (stopped?.code === "not_replayable") throw stopped;
  if (!plan) options.signal?.throwIfAborted();
  const today = session.folder?.finish();
  const ending = stopped || !today || plan ? null : (session.playback.missing() ?? outcomeDifference(run, today));
  const difference = session.difference ?? (plan ? null : failureOf(run, today, stopped)) ?? ending;
  const hidden = run.steps.filter(({ inside_step }) => inside_step !== null).length;
  const notes = [
    !knowsModel &&
      `${run.model ?? "The recorded model"} is not in the settings, so the model and its sampling settings were not compared.`,
    knowsModel && run.source !== "trace" && "This log does not hold sampling settings, so they were not compared.",
    run.harness.tools === null &&
      run.source !== "trace" &&
      "This log does not hold the tools' descriptions, so they were not compared.",
    hidden > 0 &&
      !liveTools &&
      "Steps inside tools, such as a subagent's, were not compared. --live-tools runs them too.",
    plan && live.decisions + live.tools === 0 && `The agent ended before step ${plan.from}, so nothing ran live.`,
  ].filter((note) => typeof note === "string");
  const error = stopped
    ? { name: stopped.name, message: stopped.problem, code: stopped.code, fix: stopped.fix }
    : today?.error;
  return {
    trace_id: run.trace_id,
    scripted: run.scripted,
    matches: difference === null,
    difference,
    replayed,
    live,
    notes,
    from: plan?.from ?? null,
    run: plan ? (today ?? null) : null,
    error: plan ? (error ?? null) : null,
  };
}

async function todaysAgent({ agent, root, modelKey, config }: ReplayRunOptions): Promise<TaskAgent> {
  const given = typeof agent === "string" ? await importAgent(agent) : agent;
  return typeof given === "object" ? given : agentFor({ agent: given, root, model: modelKey }, config);
}

async function play(session: Session, agent: TaskAgent, options: ReplayRunOptions): Promise<void> {
  const { run, plan, playback, onEvent } = session;
  const { config, traceFile, input } = options;
  const signal = AbortSignal.any([session.controller.signal, ...(options.signal ? [options.signal] : [])]);
  // LangChain leaves a listener on it for each invocation.
  setMaxListeners(0, signal);
  const all = invocationsOf(run);
  // The user's later turns answered the recorded replies, so a live run is one turn.
  const turns = plan ? all.filter(({ step }, index) => index === 0 || step <= plan.from).slice(-1) : all;
  if (turns.length === 0)
    session.stop("not_replayable", "This log has no message from a user.", "Choose another with --run.");
  session.isRunning = true;
  for (const [index, turn] of turns.entries()) {
    if (index > 0) session.difference ??= playback.missing(turn.step);
    if (session.difference || signal.aborted) return;
    if (run.source === "messages") playback.skip(({ step }) => step < turn.step);
    session.folder = undefined;
    const tracer = new RunnerTracer({ config, traceFile, onEvent, ...(!plan && { enabled: false }) });
    const given = (input ?? turnInput(run, turn, agent)) as never;
    const failure = await invokeAgent(agent, given, { callbacks: [new Guard(session), tracer], signal }, "replay-");
    await endRun(session, tracer, failure);
    if (!session.folder && !session.stopped) throw notRecorded(failure);
  }
}

/** An aborted graph rejects without always telling its callbacks, which would leave the run unfinished. */
async function endRun(session: Session, tracer: RunnerTracer, failure: unknown): Promise<void> {
  await setImmediate();
  if (tracer.root && !session.folder?.run.ended_at) tracer.handleChainError(failure, tracer.root.id);
}

const OUTCOME = { kind: "outcome", step: null, message: null } as const;

/** A new error explains the calls that are missing after it. */
function failureOf(recorded: Run, today: Run | undefined, stopped: Error | undefined): ReplayDifference | null {
  if (stopped || !today?.error || today.status === recorded.status) return null;
  return {
    ...OUTCOME,
    name: "status",
    before: recorded.source === "trace" ? recorded.status : null,
    after: `${today.status}: ${today.error.message}`,
  };
}

/** What the agent's own code made of the last reply. Other logs do not record that. */
function outcomeDifference(recorded: Run, today: Run): ReplayDifference | null {
  if (recorded.source !== "trace") return null;
  if (recorded.status !== today.status)
    return { ...OUTCOME, name: "status", before: recorded.status, after: today.status };
  if (isAsRecorded(recorded.final_output, today.final_output)) return null;
  return { ...OUTCOME, name: "answer", before: recorded.final_output, after: today.final_output };
}
