// LangChain has no hook that replaces a tool or model it was not handed, so its base classes are wrapped while a
// replay runs. A wrapper acts only within a replay's async context, and passes every other call through.
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { BaseRetriever } from "@langchain/core/retrievers";
import { StructuredTool, type ToolRunnableConfig } from "@langchain/core/tools";
import { replayScope } from "../../record/replay-scope.js";
import { isRecord } from "../../trace/json.js";
import { ChatGateway } from "../model/chat-gateway.js";
import { handedSettings } from "../tracer/handed-request.js";
import { gatewayDouble } from "./gateway-double.js";
import { recordedDocuments, recordedError } from "./recorded-steps.js";
import { overlay, recordedResult } from "./recorded-tool.js";
import type { Session } from "./session.js";

type Method = (this: unknown, ...args: unknown[]) => unknown;
type Wrapper<Self> = (session: Session, self: Self, args: unknown[], original: Method) => unknown;

/** The descriptions that held-back tools and retrievers announce themselves with. The guard stops all others. */
export const heldBack = new WeakSet<object>();

let users = 0;
let undo: (() => void)[] = [];

/** Wraps the base classes until the last caller has called the function that this returns. */
export function intercept(): () => void {
  if (users++ === 0) {
    undo = [
      wrap(StructuredTool.prototype, "call", callTool),
      wrap(BaseRetriever.prototype, "invoke", callRetriever),
      ...["generate", "_streamIterator", "streamEvents"].map((name) =>
        wrap(BaseChatModel.prototype, name, callModel(name)),
      ),
      wrap(globalThis, "fetch", callFetch),
    ];
  }
  return () => {
    if (--users === 0) for (const restore of undo) restore();
  };
}

function wrap<Self extends object>(owner: Self, name: string, wrapper: Wrapper<Self>): () => void {
  const methods = owner as Record<string, Method>;
  const original = methods[name] as Method;
  const wrapped: Method = function (...args) {
    const session = replayScope<Session>();
    return session ? wrapper(session, this as Self, args, original) : original.apply(this, args);
  };
  methods[name] = wrapped;
  return () => {
    if (methods[name] === wrapped) methods[name] = original;
  };
}

function announced(self: { toJSON(): object }): () => object {
  const description = self.toJSON();
  heldBack.add(description);
  return () => description;
}

/** Today's schema still checks the arguments, and callbacks still fire. Only the tool's own function is replaced. */
const callTool: Wrapper<StructuredTool> = (session, tool, args, original) => {
  const [given] = args;
  const input = isRecord(given) && given.type === "tool_call" ? given.args : given;
  const _call = (parsed: unknown, manager: unknown, config?: ToolRunnableConfig): unknown => {
    // A classic executor passes its own complaints through this tool, which returns its input.
    if (tool.name === "_Exception") {
      session.playback.skip((step) => step.type === "tool_call" && step.output === parsed);
      return parsed;
    }
    const step = session.tool("tool", tool.name, input);
    return step
      ? recordedResult(step, tool, config)
      : (Object(tool)._call as Method).call(tool, parsed, manager, config);
  };
  return original.apply(overlay(tool, { _call, toJSON: announced(tool) }), args);
};

const callRetriever: Wrapper<BaseRetriever> = (session, retriever, args, original) => {
  const _getRelevantDocuments = async (query: string, manager: never): Promise<unknown> => {
    const step = session.tool("retriever", null, query);
    if (step?.error) throw recordedError(step.error);
    return step ? recordedDocuments(step) : retriever._getRelevantDocuments(query, manager);
  };
  return original.apply(overlay(retriever, { _getRelevantDocuments, toJSON: announced(retriever) }), args);
};

/** Another vendor's model is never called: a double takes its messages, tools and settings. */
function callModel(method: string): Wrapper<BaseChatModel> {
  return (session, model, args, original) => {
    if (model.lc_id.at(-1) === ChatGateway.lc_name()) return original.apply(model, args);
    const [input, given, ...rest] = args;
    const options = (Array.isArray(given) ? { stop: given } : (given ?? {})) as BaseChatModel["ParsedCallOptions"];
    const extra = { options: { ...options }, invocation_params: model.invocationParams(options) };
    const { model: id, tools, params } = handedSettings(extra, { ...model.getLsParams(options) });
    const { callbacks, tags, metadata } = model;
    const double = gatewayDouble(id, (request) => session.standIn(request, "handed"), {
      params,
      callbacks,
      tags,
      metadata,
    });
    const own = { ...options, tools, tool_choice: undefined, strict: undefined, response_format: undefined };
    return (Object(double)[method] as Method).call(double, input, own, ...rest);
  };
}

/** Embeddings and hand-made clients fire no callbacks. Live calls do not go through `fetch`. */
const callFetch: Wrapper<typeof globalThis> = async (session, self, args, original) => {
  if (session.plan || session.liveTools || !session.isRunning) return original.apply(self, args);
  const address = String(Object(args[0]).url ?? args[0]);
  const host = URL.canParse(address) ? new URL(address).host : "";
  if (host === "") return original.apply(self, args);
  return session.stop(
    "not_replayable",
    `The agent tried to reach ${host} outside any tool or chat model, and this replay is offline.`,
    "Move that call into a tool or retriever, turn off remote tracing, or allow it with --live-tools.",
  );
};
