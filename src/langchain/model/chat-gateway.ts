import { randomUUID } from "node:crypto";
import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager";
import type { BaseLanguageModelInput, StructuredOutputMethodOptions } from "@langchain/core/language_models/base";
import {
  BaseChatModel,
  type BaseChatModelParams,
  type BindToolsInput,
  type LangSmithParams,
} from "@langchain/core/language_models/chat_models";
import type { ChatModelStreamEvent } from "@langchain/core/language_models/event";
import { AIMessage, type AIMessageChunk, type BaseMessage, type MessageContent } from "@langchain/core/messages";
import type { ChatGenerationChunk, ChatResult } from "@langchain/core/outputs";
import type { Runnable, RunnableConfig } from "@langchain/core/runnables";
import type { SerializableSchema } from "@langchain/core/utils/standard_schema";
import type { InteropZodType } from "@langchain/core/utils/types";
import { type AskOptions, ask } from "../../gateway/ask.js";
import { modelParams } from "../../gateway/model-params.js";
import type { GatewayReply } from "../../gateway/reply/reply-builder.js";
import type { ResolvedModel } from "../../settings/resolve-model.js";
import { type ChatRequest, contentText } from "../../trace/chat.js";
import { CALL_LINK } from "../call-link.js";
import { type ChatGatewayCallOptions, callParams, chatTool, PASSED_OPTIONS } from "./call-params.js";
import { authorOf } from "./echo.js";
import { chunkOf } from "./reply-chunks.js";
import { replyEvents } from "./reply-events.js";
import { replyFields, withUniqueCallIds } from "./reply-fields.js";
import { currentStandIn, type StandIn } from "./stand-in.js";
import { type ReplyPiece, streamReply } from "./stream-reply.js";
import { structuredOutput } from "./structured-output.js";
import { wireMessages } from "./wire-messages.js";

interface Connection {
  model: ResolvedModel;
  /** Undefined: read when a call is made. */
  apiKey: string | null | undefined;
  streaming: boolean | undefined;
  standIn?: StandIn;
}

type Options = ChatGateway["ParsedCallOptions"];
type Fields = Record<string, unknown>;
type Schema<Output> = InteropZodType<Output> | SerializableSchema<Output> | Fields;

const STREAMED = { stream: true, stream_options: { include_usage: true } };

/** The chat model that `buildLlm` returns. */
export class ChatGateway extends BaseChatModel<ChatGatewayCallOptions> {
  /** The model's id at the gateway. */
  readonly model: string;
  // Private, and never passed to `super`, which keeps its fields for serialising.
  readonly #connection: Connection;
  readonly #author: string;

  constructor(connection: Connection, fields: BaseChatModelParams = {}) {
    super(fields);
    this.model = connection.model.id;
    this.disableStreaming = connection.streaming === false;
    this.#connection = connection;
    this.#author = authorOf(connection.model);
  }

  static override lc_name(): string {
    return "ChatGateway";
  }

  _llmType(): string {
    return "gateway";
  }

  override get callKeys(): string[] {
    return [...super.callKeys, ...PASSED_OPTIONS, "tools", "tool_choice", "strict", "parallel_tool_calls"];
  }

  override invocationParams(options?: Options): Record<string, unknown> {
    return { ...modelParams(this.#connection.model), ...callParams(options ?? {}) };
  }

  override _identifyingParams(): Record<string, unknown> {
    return this.invocationParams();
  }

  override getLsParams(options: Options): LangSmithParams {
    const { temperature, max_tokens } = this.#connection.model;
    return {
      ...super.getLsParams(options),
      ls_model_name: this.model,
      ls_temperature: options.temperature ?? temperature,
      ls_max_tokens: max_tokens,
    };
  }

  override bindTools(
    tools: BindToolsInput[],
    options?: Partial<ChatGatewayCallOptions>,
  ): Runnable<BaseLanguageModelInput, AIMessageChunk, ChatGatewayCallOptions> {
    return this.withConfig({ tools: tools.map((tool) => chatTool(tool)), ...options });
  }

  override withStructuredOutput<Output extends Fields = Fields>(
    schema: Schema<Output>,
    config?: StructuredOutputMethodOptions<false>,
  ): Runnable<BaseLanguageModelInput, Output>;
  override withStructuredOutput<Output extends Fields = Fields>(
    schema: Schema<Output>,
    config?: StructuredOutputMethodOptions<true>,
  ): Runnable<BaseLanguageModelInput, { raw: BaseMessage; parsed: Output }>;
  override withStructuredOutput(schema: Schema<Fields>, config?: StructuredOutputMethodOptions<boolean>): Runnable {
    return structuredOutput(this, schema as Fields, config);
  }

  /** An estimate, for trimming a history. LangChain's own downloads a tokenizer from a third-party host. */
  override async getNumTokens(content: MessageContent): Promise<number> {
    const text = contentText(content);
    const ascii = text.replace(/\P{ASCII}+/gu, "").length;
    return Math.ceil(ascii / 4) + text.length - ascii;
  }

  /** Every way of calling the model passes here once, before its callbacks start. */
  protected override _separateRunnableConfigFromCallOptionsCompat(
    options?: Partial<ChatGatewayCallOptions>,
  ): [RunnableConfig, Options] {
    const [config, callOptions] = super._separateRunnableConfigFromCallOptionsCompat(options);
    return [config, { ...callOptions, [CALL_LINK]: { observers: [] } }];
  }

  async _generate(
    messages: BaseMessage[],
    options: Options,
    runManager?: CallbackManagerForLLMRun,
  ): Promise<ChatResult> {
    const id = messageId();
    const reply = this.#connection.streaming
      ? await this.#collect(messages, options, id, runManager)
      : await this.#ask(messages, options, options);
    const fields = replyFields(reply, this.#author);
    const additional_kwargs = reply.reasoning ? { reasoning_content: reply.reasoning.text } : {};
    const message = new AIMessage({ id, content: reply.text, additional_kwargs, ...fields });
    const usage = fields.usage_metadata;
    const tokenUsage = usage && {
      promptTokens: usage.input_tokens,
      completionTokens: usage.output_tokens,
      totalTokens: usage.total_tokens,
    };
    return { generations: [{ text: reply.text, message }], llmOutput: tokenUsage ? { tokenUsage } : {} };
  }

  override async *_streamResponseChunks(
    messages: BaseMessage[],
    options: Options,
    runManager?: CallbackManagerForLLMRun,
  ): AsyncGenerator<ChatGenerationChunk> {
    const id = messageId();
    for await (const piece of this.#stream(messages, options))
      yield await this.#announce(piece, id, options, runManager);
  }

  override _streamChatModelEvents(messages: BaseMessage[], options: Options): AsyncGenerator<ChatModelStreamEvent> {
    return replyEvents(this.#stream(messages, options), messageId(), this.#author);
  }

  async #collect(
    messages: BaseMessage[],
    options: Options,
    id: string,
    runManager?: CallbackManagerForLLMRun,
  ): Promise<GatewayReply> {
    let last: ReplyPiece | undefined;
    for await (last of this.#stream(messages, options)) await this.#announce(last, id, options, runManager);
    // A stream ends with its reply, or throws.
    return (last as Extract<ReplyPiece, { kind: "reply" }>).reply;
  }

  async #announce(
    piece: ReplyPiece,
    id: string,
    options: Options,
    runManager?: CallbackManagerForLLMRun,
  ): Promise<ChatGenerationChunk> {
    const chunk = chunkOf(piece, id, this.#author);
    const indices = { prompt: options.promptIndex ?? 0, completion: 0 };
    await runManager?.handleLLMNewToken(chunk.text, indices, undefined, undefined, undefined, { chunk });
    return chunk;
  }

  #stream(messages: BaseMessage[], options: Options): AsyncGenerator<ReplyPiece> {
    return streamReply((onDelta, signal) => this.#ask(messages, options, { onDelta, signal }), options.signal);
  }

  async #ask(
    messages: BaseMessage[],
    options: Options,
    { onDelta, signal }: Pick<AskOptions, "onDelta" | "signal">,
  ): Promise<GatewayReply> {
    const observers = options[CALL_LINK]?.observers[options.promptIndex ?? 0] ?? [];
    const own: ChatRequest = {
      ...(onDelta && !this.disableStreaming && STREAMED),
      ...this.invocationParams(options),
      messages: await wireMessages(messages, this.#author),
    };
    const answer = (this.#connection.standIn ?? currentStandIn())?.(own);
    const live = answer && "model" in answer ? answer : undefined;
    const request = live?.request ?? own;
    for (const observer of observers) observer.request(request);
    const onPartialReply = (partial: GatewayReply): void => {
      for (const observer of observers) observer.partialReply(partial);
    };
    if (answer && "error" in answer) throw answer.error;
    if (answer && "reply" in answer) {
      onPartialReply(answer.reply);
      const { reasoning, text } = answer.reply;
      if (reasoning) onDelta?.({ kind: "reasoning", text: reasoning.text });
      if (text !== "") onDelta?.({ kind: "text", text });
      return withUniqueCallIds(answer.reply, request.messages);
    }
    const reply = await ask(live?.model ?? this.#connection.model, request, {
      // A key goes only to the model it was read for.
      apiKey: live ? undefined : this.#connection.apiKey,
      signal,
      onDelta,
      onRetry(retry) {
        for (const observer of observers) observer.retry(retry);
      },
      onPartialReply,
    });
    if (live) {
      // A reply that is refused has been paid for, so the trace keeps it.
      onPartialReply(reply);
      live.check(reply);
    }
    return withUniqueCallIds(reply, request.messages);
  }
}

/** Not the gateway's completion id: some repeat it, and a repeated id overwrites the earlier turn. */
function messageId(): string {
  return `msg-${randomUUID()}`;
}
