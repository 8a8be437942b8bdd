import type { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { ReadResult } from "../../gateway/reply/reply-reader.js";
import type { RunEnd } from "../../record/run-recorder.js";
import { type ModelCall, StepRecorder } from "../../record/step-recorder.js";
import type { ChatToolCall, Reply } from "../../trace/chat.js";
import { parseReact } from "../../trace/react-text.js";
import type { Call } from "./call.js";
import type { Trail } from "./fit.js";
import type { ProxiedRun } from "./proxied-run.js";

/**
 * What may come next. Only `results` keeps the run from ending. `correction` follows a text agent's reply that has
 * neither an action nor a final answer: some agents take it as the answer, and others ask again.
 */
export type Next = "results" | "retry" | "correction" | "nothing";

/** Faults of the model in a reply that the client got whole, and may well answer. */
const FLAWED_CALL = ["malformed_tool_call", "reply_cut_off"];
const CANCELLED = ["client_disconnected", "proxy_stopped"];
/** No client tries these again, so the same opening once more is another run. */
const FINAL =
  /^(?:key_rejected|oauth_required|forbidden|wrong_base_url|unknown_model|context_overflow|request_rejected)$/;
const SPARE_BYTES = 2 ** 20;

/** Records the calls of one turn of a conversation, one after the other. */
export class Conversation {
  readonly run: ProxiedRun;
  readonly label: string | undefined;
  readonly thread: string;
  trail: Trail = { model: null, prints: [], lastText: "", reply: null };
  next: Next = "nothing";
  /** When its latest call ended, on the clock of `performance.now()`. */
  heardAt = 0;
  /** About how much text the recorder holds for it. */
  bytes = 0;
  readonly #steps: StepRecorder;
  #call: ModelCall | undefined;
  #isUnderWay = false;
  #hasResults = false;
  #isTextAgent = false;

  constructor(run: ProxiedRun, label: string | undefined, thread: string) {
    this.run = run;
    this.label = label;
    this.thread = thread;
    this.#steps = new StepRecorder(run.recorder);
  }

  /** `results` answer the latest reply's calls, or else `earlier`, which were asked for before this run. */
  begin(call: Call, results: unknown[], earlier?: ChatToolCall[]): void {
    const steps = this.#steps;
    if (!this.#isUnderWay) this.run.enter();
    this.#isUnderWay = true;
    this.#call = undefined;
    this.run.hide(call.secrets);
    if (earlier) steps.ask(earlier);
    for (const [at, asked] of steps.notBegun.entries()) {
      if (results[at] !== undefined) steps.tools.told(asked, results[at]);
    }
    this.#hasResults ||= results.length > 0;
    this.#isTextAgent = String(call.request.params.stop).includes("Observation");
    this.#weigh(call);
    this.trail = { model: call.request.model, prints: call.prints, lastText: call.texts.at(-1) ?? "", reply: null };
    this.#call = steps.modelStart(call.request);
  }

  /** Returns the reply where it is the turn's answer. */
  end({ reply, error }: ReadResult): Reply | undefined {
    this.heardAt = performance.now();
    const isUsable = !error || (reply !== null && reply.tool_calls.length > 0 && FLAWED_CALL.includes(error.code));
    if (reply && isUsable) return this.#replied(reply);
    if (error) this.#failed(error, reply);
    return undefined;
  }

  /** Gives up waiting for the client. */
  abandon(error: DecisionTracerError): void {
    this.#leave({ status: "aborted", error });
  }

  #replied(reply: Reply): Reply | undefined {
    const steps = this.#steps;
    const { text, tool_calls } = reply;
    if (this.#call) steps.modelEnd(this.#call, reply);
    const react = tool_calls.length === 0 ? parseReact(text) : null;
    this.trail.reply = { text, tool_calls };
    if (react?.action) {
      const { tool: name, input } = react.action;
      this.run.recorder.privacy.produced("tool_io");
      steps.ask([{ id: "", type: "function", function: { name, arguments: input } }], this.#call?.start);
    }
    if (tool_calls.length > 0 || react?.action) {
      this.next = "results";
      return undefined;
    }
    this.next = this.#isTextAgent && react?.answer == null ? "correction" : "nothing";
    this.#leave({ status: "ok", output: react?.answer ?? text });
    return reply;
  }

  #failed(error: DecisionTracerError, partial: Reply | null): void {
    if (this.#call) this.#steps.modelError(this.#call, error, partial ?? undefined);
    this.next = this.#hasResults || !FINAL.test(error.code) ? "retry" : "nothing";
    this.#leave({ status: CANCELLED.includes(error.code) ? "aborted" : "error", error });
  }

  #leave(end: RunEnd): void {
    if (!this.#isUnderWay) return;
    this.#isUnderWay = false;
    this.run.leave(end, this.heardAt);
  }

  /** The recorder keeps every message that it has stored, also those that the client has long trimmed away. */
  #weigh({ prints, texts, bytes }: Call): void {
    const { trail } = this;
    const known = new Set(trail.prints);
    let added = prints.reduce((sum, print, at) => sum + (known.has(print) ? 0 : (texts[at]?.length ?? 0)), 0);
    if (texts.at(-1)?.startsWith(trail.lastText)) added = Math.max(0, added - trail.lastText.length);
    this.bytes = Math.max(bytes, this.bytes + added);
    if (this.bytes <= 2 * bytes + SPARE_BYTES) return;
    this.run.recorder.forget();
    this.bytes = bytes;
  }
}
