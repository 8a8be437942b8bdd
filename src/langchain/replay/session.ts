import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { GatewayReply } from "../../gateway/reply/reply-builder.js";
import type { ChatRequest } from "../../trace/chat.js";
import type { ParentLink, TraceEvent } from "../../trace/events.js";
import type { Run, ToolStep } from "../../trace/run.js";
import { RunFolder } from "../../trace/run-folder.js";
import type { Answer, ModelScope } from "../model/stand-in.js";
import { liveRequest } from "./live-request.js";
import type { Playback } from "./playback.js";
import { recordedAnswer } from "./recorded-steps.js";
import type { LivePlan, ReplayDifference } from "./types.js";

const UNPAID = { input_tokens: 0, output_tokens: 0, cached_tokens: 0, reasoning_tokens: 0 };

/** The state of one replay: answers each call of a model or tool, and ends the replay where it must. */
export class Session implements ModelScope {
  readonly parent: ParentLink | null;
  readonly replayed = { decisions: 0, tools: 0 };
  readonly live = { decisions: 0, tools: 0 };
  readonly controller = new AbortController();
  difference: ReplayDifference | null = null;
  /** Why the replay was ended, if it was. Every later call fails with it. */
  stopped: DecisionTracerError | undefined;
  folder: RunFolder | undefined;
  /** Whether the agent's tools were found, and can all be held back. */
  knowsTools = false;
  /** Loading the agent's module is not part of the run. */
  isRunning = false;
  #isLive = false;

  constructor(
    readonly run: Run,
    readonly playback: Playback,
    readonly plan: LivePlan | undefined,
    readonly liveTools: boolean,
  ) {
    this.parent = plan ? { trace_id: run.trace_id, step: plan.from } : null;
  }

  readonly onEvent = (event: TraceEvent): void => {
    this.folder ??= new RunFolder(event.trace_id);
    if (event.trace_id === this.folder.run.trace_id) this.folder.add(event);
  };

  readonly standIn = (request: ChatRequest, basis: "sent" | "handed" = "sent"): Answer => {
    if (this.stopped) throw this.stopped;
    if (!this.isRunning)
      this.stop(
        "not_replayable",
        "The agent's module calls a model as it loads.",
        "Export the agent without invoking it.",
      );
    const { plan } = this;
    if (plan && (this.#isLive || (this.playback.next?.step ?? Infinity) >= plan.from)) {
      this.#isLive = true;
      this.live.decisions++;
      return { ...liveRequest(this.run, plan, request), check: (reply) => this.#checkCalls(reply) };
    }
    // Such a log does not say whether the agent stopped there or was stopped.
    if (!this.playback.next && this.run.source === "messages" && this.run.steps.at(-1)?.type === "tool_call")
      this.stop("replay_ended", "The log ends with a tool call.", "Nothing is left to replay.");
    const { step, difference } = this.playback.decision(request, basis);
    this.#note(difference);
    const answer = step ? recordedAnswer(step) : { error: new Error("The recording has no such call.") };
    this.replayed.decisions++;
    // The parent run has paid for these tokens, and no total may count them twice.
    return plan && "reply" in answer ? { reply: { ...answer.reply, usage: UNPAID } } : answer;
  };

  /** The recorded result of a call, or null where the tool is to be executed. */
  tool(kind: ToolStep["kind"], name: string | null, input: unknown): ToolStep | null {
    if (this.stopped) throw this.stopped;
    const { plan } = this;
    const { step, difference } = this.playback.tool(kind, name, input, this.#isLive);
    const isPast = this.#isLive || !plan || (step?.step ?? difference?.step ?? Infinity) >= plan.from;
    if (!plan || !isPast) this.#note(difference);
    if (this.liveTools && (isPast || difference)) {
      if (!plan && step) this.playback.enter(step);
      this.live.tools++;
      return null;
    }
    if (step?.paused && !plan) this.stop("replay_ended", "The recording pauses here.", "Nothing is left to replay.");
    if (!step || difference || step.paused || (step.output === null && !step.error))
      this.#noResult(difference?.after ?? name ?? kind);
    this.replayed.tools++;
    return step;
  }

  stop(code: string, problem: string, fix: string): never {
    this.stopped ??= new DecisionTracerError({ code, problem, fix, kind: code === "not_replayable" ? "input" : "run" });
    // An agent turns a tool's error into a result and retries a model's, so throwing alone would not end it.
    this.controller.abort(this.stopped);
    throw this.stopped;
  }

  /** On the way to a live step a difference is no reason to stop: it is usually the fix that is being tried. */
  #note(difference: ReplayDifference | null): void {
    this.difference ??= difference;
    if (difference && !this.plan)
      this.stop("replay_differs", "The agent differs from the recording.", "See the replay's result.");
  }

  /** Where the tools could not be found, one that the recording never used may be a plain function. */
  #checkCalls({ tool_calls }: GatewayReply): void {
    if (this.liveTools || this.knowsTools) return;
    const used = new Set(
      this.run.steps.flatMap((step) => (step.type === "llm_decision" ? step.calls.map(({ tool }) => tool) : [])),
    );
    for (const { function: call } of tool_calls) if (!used.has(call.name)) this.#noResult(call.name);
  }

  #noResult(call: string): never {
    this.stop(
      "no_recorded_result",
      `The recording has no result for this call: ${call}`,
      "To execute tools for real, add --live-tools.",
    );
  }
}
