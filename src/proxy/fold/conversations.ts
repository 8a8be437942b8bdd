import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { ReadResult } from "../../gateway/reply/reply-reader.js";
import { type Call, lastUserText } from "./call.js";
import { Conversation } from "./conversation.js";
import { beginsWith, type Fit, fitOf, isSameRequest } from "./fit.js";
import { ProxiedRun, type RecordingFor } from "./proxied-run.js";
import { Recent } from "./recent.js";
import { type Echo, echoIn } from "./results.js";
import { Threads } from "./threads.js";

interface Found {
  conversation: Conversation;
  results: unknown[];
}

const MAX_WAITING = 2000;
const MAX_WAITING_BYTES = 128 * 2 ** 20;
const MAX_LABELS = 2000;
/** OpenAI's SDKs wait up to a minute before they try again. */
const RETRY_MS = 90_000;
const OBSERVATION = /Observation[:：]/;

/** Folds calls into runs. It holds the conversations that are between two calls, the longest wait first. */
export class Conversations {
  readonly #recordingFor: RecordingFor;
  readonly #idleMs: number;
  readonly #waiting = new Set<Conversation>();
  readonly #labelled = new Recent<ProxiedRun>(MAX_LABELS);
  readonly #threads = new Threads();
  #bytes = 0;

  constructor(recordingFor: RecordingFor, idleMs: number) {
    this.#recordingFor = recordingFor;
    this.#idleMs = idleMs;
  }

  /** Records a request in its run, and returns the function that records how it went. */
  begin(call: Call): (result: ReadResult) => void {
    const echo = echoIn(call);
    const found = this.#find(call, echo);
    const isResumed = !found && echo.results.some((result) => result !== undefined);
    const conversation = found?.conversation ?? this.#open(call, isResumed);
    this.#release(conversation);
    if (call.label !== undefined) this.#labelled.set(call.label, conversation.run);
    try {
      if (isResumed) conversation.begin(call, echo.results, echo.calls);
      else conversation.begin(call, found?.results ?? []);
    } catch {
      conversation.run.recorder.lose("the request could not be recorded");
    }
    return (result) => {
      conversation.end(result);
      if (conversation.next !== "results") this.#threads.remember(conversation);
      if (conversation.next !== "nothing") this.#hold(conversation);
    };
  }

  /** Lets go of the conversations that have waited too long. */
  expire(): void {
    const now = performance.now();
    for (const conversation of this.#waiting) {
      const limit = conversation.next === "results" ? this.#idleMs : RETRY_MS;
      if (now - conversation.heardAt >= limit) this.#abandon(conversation, `within ${this.#idleMs / 1000} s`);
    }
  }

  close(): void {
    for (const conversation of this.#waiting) this.#abandon(conversation, "before the proxy was stopped");
  }

  #find(call: Call, echo: Echo): Found | undefined {
    const all = [...this.#waiting].filter(({ label }) => label === call.label);
    const repeated = all.filter(({ trail }) => isSameRequest(trail, call));
    const retried = repeated.find(({ next, trail }) => next === "retry" && trail.model === call.request.model);
    if (retried) return { conversation: retried, results: [] };
    // Most calls repeat the whole history, which is quick to check. Only the others are weighed against every run.
    const whole = all.filter(({ trail }) => trail.prints.length === call.replyAt && beginsWith(call, trail));
    const quick = bestFit(whole, call, echo);
    const best = quick?.isExact ? quick : bestFit(all, call, echo);
    // Unless the client says otherwise, the same request after a good reply is a conversation that starts alike.
    const again = repeated.find(({ next }) => (next === "retry" ? call.replyAt >= 0 : call.isRepeat));
    return best ?? (again && { conversation: again, results: [] });
  }

  #open(call: Call, isResumed: boolean): Conversation {
    const { label, request, texts, secrets } = call;
    const thread = label ?? this.#threads.of(call);
    // A text agent's earlier results stand in messages of any role.
    const midConversation = texts.some((text, at) => request.messages[at]?.role !== "system" && OBSERVATION.test(text));
    const known = label === undefined ? undefined : this.#labelled.get(label);
    if (midConversation) known?.recorder.privacy.retold();
    const run =
      known ??
      new ProxiedRun(this.#recordingFor, secrets, {
        task: lastUserText(call),
        harness: { model: request.model },
        thread_id: thread,
        resume: isResumed || undefined,
        midConversation,
      });
    return new Conversation(run, label, thread);
  }

  #hold(conversation: Conversation): void {
    this.#waiting.add(conversation);
    this.#bytes += conversation.bytes;
    if (this.#waiting.size <= MAX_WAITING && this.#bytes <= MAX_WAITING_BYTES) return;
    // Runs that have ended go first: a burst of failures must not push out the agents that are at work.
    const all = [...this.#waiting];
    for (const oldest of [...all.filter(({ next }) => next !== "results"), ...all]) {
      if (this.#waiting.size <= MAX_WAITING && this.#bytes <= MAX_WAITING_BYTES) return;
      this.#abandon(oldest, "before newer conversations took its place");
    }
  }

  #release(conversation: Conversation): void {
    if (this.#waiting.delete(conversation)) this.#bytes -= conversation.bytes;
  }

  #abandon(conversation: Conversation, when: string): void {
    this.#release(conversation);
    if (conversation.next !== "results") return;
    this.#threads.remember(conversation);
    conversation.abandon(
      new DecisionTracerError({
        code: "no_results",
        problem: `The model asked for a tool, and the client sent no result ${when}.`,
        fix: "If the client ends on a tool call, as with structured output, nothing is wrong. Otherwise see its own log.",
        kind: "run",
      }),
    );
  }
}

function bestFit(conversations: Conversation[], call: Call, echo: Echo): (Found & Fit) | undefined {
  let best: (Found & Fit) | undefined;
  for (const conversation of conversations) {
    const fit = fitOf(conversation.trail, call, echo);
    if (fit && (!best || fit.score > best.score)) best = { ...fit, conversation };
    if (best?.isExact) break;
  }
  return best;
}
