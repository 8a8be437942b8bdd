import type { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { ReadResult } from "../../gateway/reply/reply-reader.js";
import type { RunEnd } from "../../record/run-recorder.js";
import { type ModelCall, StepRecorder } from "../../record/step-recorder.js";
import type { ChatToolCall, Reply } from "../../trace/chat.js";
import { type Call, lastUserText } from "./call.js";
import type { Trail } from "./fit.js";
import type { ProxiedRun } from "./proxied-run.js";
import { readTextReply } from "./text-reply.js";

/**
 * What may come next. Only `results` keeps the run from ending. `correction` follows a text agent's reply that has
 * neither an action nor a final answer: some agents take it as the answer, and others ask again.
 */
type Next = "results" | "retry" | "correction" | "nothing";

/** Faults of the model in a reply that the client got whole, and may well answer. */
const FLAWED_CALL = ["malformed_tool_call", "reply_cut_off"];
const CANCELLED = ["client_disconnected", "proxy_stopped"];
/** No client tries these again, so the same opening once more is another run. */
const FINAL =
  /^(?:key_rejected|oauth_required|forbidden|wrong_base_url|unknown_model|context_overflow|request_rejected)$/;
const TEXT_PROTOCOL = /Action Input|Final Answer|action_input/;
const SPARE_BYTES = 2 ** 20;

/** Records the calls of one turn of a conversation, one after the other. */
export class Conversation {
  readonly run: ProxiedRun;
  readonly label: string | undefined;
  readonly thread: string;
  trail: Trail = { model: null, prints: [], lastText: "", reply: null };
  question: string | undefined;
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
  #stopsAtObservation = false;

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
    this.#stopsAtObservation = String(call.request.params.stop).includes("Observation");
    this.#isTextAgent ||= this.#stopsAtObservation || call.texts.some((text) => TEXT_PROTOCOL.test(text));
    this.question = lastUserText(call);
    this.#weigh(call);
    this.trail = { model: call.request.model, prints: call.prints, lastText: call.texts.at(-1) ?? "", reply: null };
    this.#call = steps.modelStart(call.request);
  }

  end({ reply, error }: ReadResult): void {
    this.heardAt = performance.now();
    const isUsable = !error || (reply !== null && reply.tool_calls.length > 0 && FLAWED_CALL.includes(error.code));
    if (reply && isUsable) this.#replied(reply);
    else if (error) this.#failed(error, reply);
  }

  /** Gives up waiting for the client. */
  abandon(error: DecisionTracerError): void {
    this.#leave({ status: "aborted", error });
  }

  #replied(reply: Reply): void {
    const { text, tool_calls } = reply;
    if (this.#call) this.#steps.modelEnd(this.#call, reply);
    this.trail.reply = { text, tool_calls };
    this.next = "results";
    if (tool_calls.length > 0) return;
    // A chat about agents can hold their protocol's words too.
    const { action, answer } = this.#isTextAgent ? readTextReply(text) : { action: null, answer: text };
    if (action) {
      this.#steps.action({ ...action, log: text });
      return;
    }
    this.next = answer === null && this.#stopsAtObservation ? "correction" : "nothing";
    this.#leave({ status: "ok", output: answer ?? text });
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
