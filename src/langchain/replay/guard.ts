// What cannot be held back is refused: before the run where that can be seen, else before it executes.
import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import { DynamicStructuredTool, DynamicTool, StructuredTool, Tool } from "@langchain/core/tools";
import { isRecord } from "../../trace/json.js";
import { CALL_LINK } from "../call-link.js";
import { FileTool } from "../file-tools/file-tool.js";
import { heldBack } from "./intercept.js";
import type { Session } from "./session.js";

const ALLOW =
  "Make it with tool() from the @langchain/core that decision-tracer uses, imported as an ES module, or let tools run with --live-tools.";
/** Where agents, executors, graphs and their nodes keep what they are made of. */
const PARTS = ["options", "middleware", "builder", "nodes", "runnable", "bound", "first", "middle", "last", "steps"];

/** Refuses an agent that has, or was recorded with, a tool that would run for real. */
export function checkTools(session: Session, agent: object): void {
  if (session.liveTools) return;
  const tools = [...toolsIn(agent, new Set())];
  for (const tool of tools) {
    if (!canHoldBack(tool)) session.stop("not_replayable", `The tool ${tool.name} cannot be kept from running.`, ALLOW);
  }
  // Only these run every tool themselves. A graph may call others from its own nodes.
  session.knowsTools = Array.isArray(Object(agent).options?.tools ?? Object(agent).tools);
  if (session.knowsTools) return;
  const names = new Set(tools.map(({ name }) => name));
  const { steps, source } = session.run;
  const unseen = steps.find(
    (step) =>
      step.type === "tool_call" &&
      step.inside_step === null &&
      !names.has(step.tool) &&
      (source !== "trace" || (step.inferred && !step.error)),
  );
  if (unseen?.type === "tool_call") {
    session.stop(
      "not_replayable",
      `Step ${unseen.step} called ${unseen.tool}, which may be a plain function here, and those cannot be kept from running.`,
      ALLOW,
    );
  }
}

function* toolsIn(value: unknown, seen: Set<unknown>): Generator<Record<string, unknown>> {
  if (typeof value !== "object" || value === null || seen.has(value)) return;
  seen.add(value);
  if (Array.isArray(value)) for (const item of value) yield* toolsIn(item, seen);
  if (!isRecord(value)) return;
  if (Array.isArray(value.tools)) yield* value.tools.filter((tool) => typeof tool?.invoke === "function");
  for (const key of PARTS) {
    const part = value[key];
    yield* toolsIn(key === "nodes" && isRecord(part) ? Object.values(part) : part, seen);
  }
}

/** A tool with its own `invoke` or `call` could do its work before LangChain's is reached. */
function canHoldBack(tool: Record<string, unknown>): boolean {
  if (tool instanceof FileTool) return true;
  const { invoke, call } = tool;
  const known = [StructuredTool, Tool, DynamicTool, DynamicStructuredTool].map(({ prototype }) => prototype);
  return known.some((base) => base.invoke === invoke && base.call === call);
}

/** Ends the replay as a tool or model starts that has slipped past the wrappers. */
export class Guard extends BaseCallbackHandler {
  name = "decision_tracer_replay";
  override awaitHandlers = true;
  override raiseError = true;
  readonly #session: Session;

  constructor(session: Session) {
    super();
    this.#session = session;
  }

  override copy(): this {
    return this;
  }

  override handleToolStart(description: object): void {
    if (this.#session.liveTools || heldBack.has(description)) return;
    this.#session.stop("not_replayable", "The agent started a tool or retriever that cannot be replayed.", ALLOW);
  }

  override handleRetrieverStart(description: object): void {
    this.handleToolStart(description);
  }

  override handleChatModelStart(
    _model: object,
    _messages: unknown,
    _id: string,
    _parent?: string,
    extra?: Record<string, unknown>,
  ): void {
    if (!Object(extra?.options)[CALL_LINK]) this.handleLLMStart();
  }

  override handleLLMStart(): void {
    this.#session.stop(
      "not_replayable",
      "The agent started a model that cannot be replayed: a text-completion model, or one from another copy of @langchain/core.",
      "Use the model that the agent's function is given, or buildLlm.",
    );
  }
}
