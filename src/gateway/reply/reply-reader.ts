import { createParser } from "eventsource-parser";
import type { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import { isRecord, parseJson } from "../../trace/json.js";
import { diagnoseResponse } from "../failure/diagnose-response.js";
import { excerpt, failure, tooLarge } from "../failure/failure.js";
import type { Target } from "../target.js";
import { checkReply } from "./check-reply.js";
import { type Delta, type GatewayReply, ReplyBuilder } from "./reply-builder.js";

interface ReplyReaderOptions {
  /** Named in diagnoses, and its key is kept out of them. */
  target: Target;
  status: number;
  onDelta?: ((delta: Delta) => void) | undefined;
  maxBytes?: number;
}

/** Beside an error, `reply` is as much as had arrived. */
export type ReadResult =
  { reply: GatewayReply; error: null } | { reply: GatewayReply | null; error: DecisionTracerError };

// A stream spends some 300 bytes on each token, so this is three times the longest replies of today's models.
export const MAX_REPLY_BYTES = 128 * 2 ** 20;
const MAX_DIAGNOSED_CHARACTERS = 64 * 1024;

/** Reads one response of `/chat/completions`, JSON or SSE, from bytes split anywhere. It never throws. */
export class ReplyReader {
  /** True once more bytes can change nothing. */
  done = false;
  readonly #options: ReplyReaderOptions;
  readonly #builder: ReplyBuilder;
  readonly #decoder = new TextDecoder();
  readonly #parser = createParser({
    onEvent: ({ event, data }) => this.#readEvent(data, event),
    // Relays write an error into a stream as a bare line of JSON.
    onError: ({ line }) => line?.startsWith("{") && this.#readEvent(line),
  });
  /** Decided by the first character, since gateways mislabel the content type both ways. */
  #form: "unknown" | "whole" | "stream" = "unknown";
  /** A whole body, or the start of a stream. */
  #text = "";
  #bytes = 0;
  #hasEvent = false;
  #error: DecisionTracerError | null = null;

  constructor(options: ReplyReaderOptions) {
    this.#options = options;
    this.#builder = new ReplyBuilder(options.onDelta);
  }

  /** Returns whether the bytes added to a streamed reply, as keep-alives do not. */
  push(bytes: Uint8Array): boolean {
    if (this.done) return false;
    const { target, maxBytes = MAX_REPLY_BYTES } = this.#options;
    const before = this.#builder.progress;
    this.#bytes += bytes.length;
    if (this.#bytes > maxBytes) this.#fail(tooLarge(target, maxBytes));
    else this.#feed(this.#decoder.decode(bytes, { stream: true }));
    return this.#builder.progress > before;
  }

  /** Call once. `broken` is why the bytes stopped early; it is the result unless the reply was already whole. */
  end(broken?: DecisionTracerError): ReadResult {
    const { reply } = this.#builder;
    const error = this.#finish(broken);
    if (error === null) return { reply, error };
    return { reply: this.#builder.hasChoice || reply.usage ? reply : null, error };
  }

  #finish(broken: DecisionTracerError | undefined): DecisionTracerError | null {
    const { target, status } = this.#options;
    const { reply } = this.#builder;
    if (this.#form === "stream" && !broken) this.#parser.feed(`${this.#decoder.decode()}\n\n`);
    if (this.#form === "whole" && !this.done && !broken) this.#readBody(parseJson(this.#text), this.#text);
    if (this.#error) return this.#error;
    if (status >= 300) return diagnoseResponse(target, status, this.#text);
    if (broken && reply.finish_reason === null) return broken;
    if (!this.#builder.hasChoice) return diagnoseResponse(target, status, this.#text);
    // Without a finish reason, only `[DONE]` after whole arguments shows that nothing is missing.
    const isOpen = !this.done || reply.tool_calls.some((call) => parseJson(call.function.arguments) === undefined);
    if (this.#hasEvent && reply.finish_reason === null && isOpen) return this.#incomplete();
    return checkReply(reply, target);
  }

  #feed(text: string): void {
    if (this.#form === "unknown") {
      const first = /\S/.exec(text);
      if (!first) return;
      this.#form = "{[<".includes(first[0]) ? "whole" : "stream";
      this.#feed(text.slice(first.index));
      return;
    }
    if (this.#form === "whole" || this.#text.length < MAX_DIAGNOSED_CHARACTERS) this.#text += text;
    if (this.#form === "stream") this.#parser.feed(text);
  }

  #readEvent(data: string, event?: string): void {
    const text = data.trim();
    if (this.done || text === "" || event === "ping") return;
    this.#hasEvent = true;
    if (text === "[DONE]") {
      this.done = true;
      return;
    }
    const body = parseJson(text);
    if (event === "error") this.#fail(diagnoseResponse(this.#options.target, this.#options.status, text));
    else if (body !== undefined) this.#readBody(body, text);
    // Events parted by one line break instead of two arrive as one.
    else if (text.includes("\n")) for (const line of text.split("\n")) this.#readEvent(line);
    // Skipping a damaged chunk would drop words from the reply unseen.
    else if (text.startsWith("{")) this.#fail(this.#incomplete());
  }

  #readBody(body: unknown, text: string): void {
    if (!isRecord(body)) return;
    const { target, status } = this.#options;
    const first: unknown = Array.isArray(body.choices) ? body.choices[0] : undefined;
    try {
      this.#builder.add(body);
      if (isError(body.error)) this.#fail(diagnoseResponse(target, status, text));
      else if (isRecord(first) && isError(first.error))
        this.#fail(diagnoseResponse(target, status, JSON.stringify({ error: first.error })));
    } catch (error) {
      const problem = `The reply of ${target.model.id} could not be read: ${excerpt(messageOf(error), target)}.`;
      this.#fail(failure("bad_reply", problem, "Try again, or use another model."));
    }
  }

  #incomplete(): DecisionTracerError {
    return failure(
      "incomplete_reply",
      `The stream from ${this.#options.target.model.id} broke off before the reply was whole, so no tool call in it was run.`,
      "Try again. If it repeats, a gateway or proxy on the way cuts long replies: raise its limits, or turn streaming off.",
    );
  }

  #fail(error: DecisionTracerError): void {
    this.#error ??= error;
    this.done = true;
  }
}

/** Some servers send `error: null`, `""` or an object of blanks with every good reply. */
function isError(value: unknown): boolean {
  return isRecord(value) ? Object.values(value).some(Boolean) : Boolean(value);
}
