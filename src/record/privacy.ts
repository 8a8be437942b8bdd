import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { messageOf } from "../errors/message-of.js";
import { type ChatMessage, type ChatTool, type ChatToolCall, contentText, toolName } from "../trace/chat.js";
import { type Alteration, OMITTED, type RecordedError, type RunHeader } from "../trace/events.js";
import type { Json, JsonObject } from "../trace/json.js";
import { parseReact, replaceActionInput } from "../trace/react-text.js";
import type { Redactor } from "../trace/redaction/redactor.js";
import { safeJson, safeText } from "../trace/redaction/safe-json.js";
import { type SafeTool, safeTool } from "./safe-tool.js";
import { snapshot } from "./snapshot.js";

export interface Include {
  prompts: boolean;
  tool_io: boolean;
  replies: boolean;
}

/** Whose words some text is. `mixed` could hold anyone's, as graph state can; `label` is a name, id or tag. */
export type Origin = keyof Include | "mixed" | "label";

const SWITCHES = ["prompts", "tool_io", "replies"] as const;
const USUAL_FIELDS = new Set(["role", "content", "name", "tool_call_id"]);

/** Everything a run records passes through here: the `include_` switches first, then redaction. */
export class Privacy {
  readonly #switches: Include;
  readonly #include: Record<Origin, boolean>;
  #redactor: Redactor;
  readonly #marks = new Set<Alteration>();

  constructor(switches: Include, redactor: Redactor) {
    const { prompts, tool_io, replies } = switches;
    this.#switches = { prompts, tool_io, replies };
    this.#include = { prompts, tool_io, replies, mixed: prompts && tool_io && replies, label: true };
    this.#redactor = redactor;
  }

  /** From here on, also keeps out what these switches do, and redacts with this redactor. */
  tighten(switches: Include, redactor: Redactor): void {
    for (const name of SWITCHES)
      if (!switches[name]) this.#switches[name] = this.#include[name] = this.#include.mixed = false;
    this.#redactor = redactor;
  }

  get excluded(): RunHeader["excluded"] {
    if (this.#include.mixed) return undefined;
    return SWITCHES.filter((origin) => !this.#switches[origin]);
  }

  get hasExclusions(): boolean {
    return !this.#include.mixed;
  }

  /** How values were altered since this was last called. */
  takeMarks(): Alteration[] | undefined {
    if (this.#marks.size === 0) return undefined;
    const marks = [...this.#marks];
    this.#marks.clear();
    return marks;
  }

  /**
   * Notes that text of this origin now exists in the run. If it is excluded, so is every prompt made from here on:
   * a ReAct scratchpad, a summary or a subagent's task can carry it in any form.
   */
  produced(origin: "tool_io" | "replies"): void {
    if (!this.#include[origin]) this.#include.prompts = false;
  }

  /** Notes that a prompt retells results and replies from before this run. */
  retold(): void {
    this.produced("tool_io");
    this.produced("replies");
  }

  text(origin: Origin, text: string): string {
    if (text === "") return text;
    if (!this.#include[origin]) return this.#omit();
    const hidesAction = origin === "replies" && !this.#include.tool_io;
    const shown = hidesAction ? replaceActionInput(text, OMITTED) : text;
    if (shown !== text) this.#omit();
    return safeText(shown, this.#redactor, this.#marks);
  }

  json(origin: Origin, value: unknown): Json {
    return this.#include[origin] ? safeJson(value, this.#redactor, this.#marks) : this.#omit();
  }

  /** Any value as text: a string as it is, anything else as JSON. */
  asText(origin: Origin, value: unknown): string {
    if (typeof value === "string" || value === undefined) return this.text(origin, value ?? "");
    const safe = this.json(origin, value);
    return typeof safe === "string" ? safe : JSON.stringify(safe);
  }

  /** A reply's text. With replies excluded, a text action is still a tool call, so that much is kept. */
  replyText(text: string): string {
    const action = this.#include.replies ? null : parseReact(text)?.action;
    if (!action) return this.text("replies", text);
    return `${this.#omit()}\nAction: ${this.text("label", action.tool)}\nAction Input: ${this.text("tool_io", action.input)}`;
  }

  calls(calls: ChatToolCall[]): ChatToolCall[] {
    return calls.map(({ id, function: { name, arguments: text } }) => ({
      id: this.text("label", id),
      type: "function",
      function: { name: this.text("label", name), arguments: this.text("tool_io", text) },
    }));
  }

  message(message: ChatMessage): ChatMessage {
    const { role, name, content, tool_call_id, tool_calls } = message;
    if (this.#include.mixed) return this.#usualMessage(message) ?? (this.json("mixed", message) as ChatMessage);
    const origin = role === "assistant" ? "replies" : role === "tool" || role === "function" ? "tool_io" : "prompts";
    // Vendor fields and content parts can hold text of any origin, so only the known fields are kept.
    const kept = this.json("label", { role, name, tool_call_id }) as ChatMessage;
    if (content !== undefined) kept.content = content === null ? null : this.text(origin, contentText(content));
    if (tool_calls) kept.tool_calls = this.calls(tool_calls);
    const isWhole =
      Object.entries(message).every(([key, value]) => value === undefined || key in kept) && !Array.isArray(content);
    if (!isWhole) this.#omit();
    return kept;
  }

  /** A tool's description is part of the prompt. It is written before the run, so it cannot hold what the run made. */
  tool(tool: ChatTool): SafeTool {
    if (this.#switches.prompts) return safeTool(tool, this.#redactor);
    const bare = { type: tool.type, function: { name: this.#redactor.text(toolName(tool)) } };
    return { original: snapshot(tool), tool: bare, altered: ["omitted"] };
  }

  /** Request settings. Some hold prompt text, as `prediction` and `response_format` do. */
  params(params: Record<string, unknown>): JsonObject {
    if (this.#include.mixed) return this.json("mixed", params) as JsonObject;
    const entries = Object.entries(params).filter(([, value]) => value !== undefined);
    const isPlain = (key: string, value: unknown): boolean =>
      key === "stop" || !["object", "string"].includes(typeof value);
    return Object.fromEntries(
      entries.map(([key, value]) => [key, this.json(isPlain(key, value) ? "label" : "mixed", value)]),
    );
  }

  error(origin: Origin, error: unknown): RecordedError {
    const own = DecisionTracerError.find(error);
    const { name, code } = own ?? Object(error);
    const recorded: RecordedError = {
      name: typeof name === "string" ? this.text("label", name) : "Error",
      message: this.text(origin, own?.problem ?? messageOf(error)),
    };
    if (typeof code === "string") recorded.code = this.text("label", code);
    if (own) recorded.fix = this.text("label", own.fix);
    return recorded;
  }

  /** Most messages are a few texts under well-known names, which need no walk. Undefined for any other. */
  #usualMessage(message: ChatMessage): ChatMessage | undefined {
    const safe = { ...message };
    for (const key in safe) {
      const value = safe[key];
      if (value === undefined) continue;
      if (typeof value !== "string" || !USUAL_FIELDS.has(key)) return undefined;
      safe[key] = this.text("label", value);
    }
    return safe;
  }

  #omit(): string {
    this.#marks.add("omitted");
    return OMITTED;
  }
}
