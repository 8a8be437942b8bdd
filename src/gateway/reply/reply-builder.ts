import { contentText, type Reply } from "../../trace/chat.js";
import { addEcho, reasoningIn } from "../../trace/dialects/reasoning.js";
import { readUsage } from "../../trace/dialects/usage.js";
import { isRecord } from "../../trace/json.js";
import { ToolCalls } from "./tool-calls.js";

export interface GatewayReply extends Reply {
  /** Reasoning and signatures, in the vendor's own fields, for sending back to the same model. */
  echo: Record<string, unknown>;
}

/** A piece of the reply's text or reasoning. Tool calls come only with the whole reply. */
export interface Delta {
  kind: "text" | "reasoning";
  text: string;
}

/** Folds a completion, or the chunks of one, into a reply. */
export class ReplyBuilder {
  /** Whether any choice has arrived. */
  hasChoice = false;
  /** Grows with every piece that adds to the reply. Keep-alives and empty deltas leave it as it is. */
  progress = 0;
  readonly #calls = new ToolCalls();
  readonly #onDelta: ((delta: Delta) => void) | undefined;
  readonly reply: GatewayReply = {
    text: "",
    reasoning: null,
    tool_calls: this.#calls.calls,
    finish_reason: null,
    model: null,
    usage: null,
    echo: {},
  };

  constructor(onDelta?: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  add(body: Record<string, unknown>): void {
    const { reply } = this;
    const choices = Array.isArray(body.choices) ? body.choices.filter(isRecord) : [];
    const choice = choices.find(({ index }) => !index);
    if (typeof body.model === "string" && body.model !== "") reply.model = body.model;
    const groq = isRecord(body.x_groq) ? body.x_groq.usage : undefined;
    reply.usage = readUsage(body.usage) ?? readUsage(choice?.usage) ?? readUsage(groq) ?? reply.usage;
    if (!choice) return;
    if (typeof choice.finish_reason === "string" && choice.finish_reason !== "") {
      reply.finish_reason = choice.finish_reason;
      this.hasChoice = true;
    }
    // Some servers end a stream with the whole message again, and some add an empty delta to a whole one.
    if (isRecord(choice.message) && this.progress === 0 && !hasContent(choice.delta))
      this.#addMessage(choice.message, true);
    else if (isRecord(choice.delta)) this.#addMessage(choice.delta, false);
  }

  #addMessage(message: Record<string, unknown>, isWhole: boolean): void {
    const { reply } = this;
    this.hasChoice = true;
    if (hasContent(message)) this.progress++;
    addEcho(reply.echo, message);
    const reasoning = reasoningIn(message);
    if (reasoning) {
      reply.reasoning ??= { text: "", field: reasoning.field };
      reply.reasoning.text += reasoning.text;
      this.#onDelta?.({ kind: "reasoning", text: reasoning.text });
    }
    const text = contentText(message.content) || contentText(message.refusal);
    if (text !== "") {
      reply.text += text;
      this.#onDelta?.({ kind: "text", text });
    }
    const legacy = isRecord(message.function_call) ? [{ function: message.function_call }] : [];
    const pieces = Array.isArray(message.tool_calls) && message.tool_calls.length > 0 ? message.tool_calls : legacy;
    for (const piece of pieces) {
      const isBlankLegacy = pieces === legacy && isWhole && !piece.function.name;
      if (isRecord(piece) && !isBlankLegacy) this.#calls.add(piece, isWhole);
    }
  }
}

function hasContent(message: unknown): boolean {
  if (!isRecord(message)) return false;
  return Object.entries(message).some(
    ([name, value]) => name !== "role" && (Array.isArray(value) ? value.length > 0 : value),
  );
}
