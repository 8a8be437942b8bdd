import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { RunnableConfig } from "@langchain/core/runnables";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import type { Settings } from "../../settings/settings.js";
import { createFileTools } from "../file-tools/create-file-tools.js";
import { buildAgent } from "./build-agent.js";

/** A `createAgent` agent, a compiled graph with `messages`, or a classic executor. */
export interface TaskAgent {
  invoke(input: never, config: RunnableConfig): Promise<unknown>;
  inputKeys?: string[];
}

export interface AgentContext {
  /** The model that was asked for, built on first use. */
  readonly model: BaseChatModel;
  modelKey: string;
  config: Settings;
}

export type AgentFactory = (context: AgentContext) => TaskAgent | Promise<TaskAgent>;

const FILE_AGENT_PROMPT =
  "You answer questions about the files of a project. Read the files that matter before you answer, and name the file that each fact came from. Answer in the language of the task.";

/** The bundled agent, which reads the files under `root`. */
export function fileAgent(root: string): AgentFactory {
  return ({ model, config }) =>
    buildAgent(model, { config, tools: createFileTools({ root, config }), systemPrompt: FILE_AGENT_PROMPT });
}

/** Imports a module whose default export, or `agent`, is an agent or a function that makes one. */
export async function importAgent(path: string): Promise<TaskAgent | AgentFactory> {
  const code = "bad_agent";
  const fix = "Export one, as in: export default ({ model }) => createAgent({ model, tools })";
  if (!existsSync(path)) {
    throw new DecisionTracerError({
      code,
      problem: `There is no file ${path}.`,
      fix: "Give the path of a JavaScript module.",
    });
  }
  const exported = await import(pathToFileURL(resolve(path)).href).catch((cause: unknown) => {
    const problem = `Cannot load ${path}: ${messageOf(cause)}`;
    const advice = /\.[mc]?ts$/.test(path)
      ? "For TypeScript, compile it first, or set NODE_OPTIONS='--import tsx'."
      : "Check that node can run it.";
    throw DecisionTracerError.find(cause) ?? new DecisionTracerError({ code, problem, fix: advice, cause });
  });
  const agent = exported.default ?? exported.agent;
  if (typeof agent === "function" || typeof agent?.invoke === "function") return agent;
  throw new DecisionTracerError({ code, problem: `${path} exports no agent.`, fix });
}

/** Invokes the agent, and returns what it threw, if anything. */
export function invokeAgent(agent: TaskAgent, input: never, config: RunnableConfig, label = ""): Promise<unknown> {
  // A thread of its own: a checkpointer needs one, and its real threads stay as they are.
  const configurable = Object(agent).checkpointer ? { thread_id: label + randomUUID() } : undefined;
  return agent.invoke(input, { ...config, configurable }).then(
    () => undefined,
    (error: unknown) => error,
  );
}

/** For an invocation of which no event reached the tracer. */
export function notRecorded(failure?: unknown): DecisionTracerError {
  return new DecisionTracerError({
    code: "bad_agent",
    problem: failure ? `The agent failed to start: ${messageOf(failure)}` : "The agent ran, but its run was not seen.",
    fix: "Pass invoke's second argument on to LangChain: it carries the tracer.",
    cause: failure,
  });
}

/** The input that gives an agent its task. */
export function inputFor(agent: TaskAgent, task: string): never {
  return (agent.inputKeys ? { input: task } : { messages: [{ role: "user", content: task }] }) as never;
}
