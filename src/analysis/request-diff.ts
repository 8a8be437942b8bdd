import {
  type ChatMessage,
  type ChatRequest,
  type ChatTool,
  contentText,
  parseArguments,
  toolName,
} from "../trace/chat.js";
import { isRecord } from "../trace/json.js";
import { createRedactor, REDACTED, type Redactor } from "../trace/redaction/redactor.js";
import { safeJson } from "../trace/redaction/safe-json.js";
import { textOf } from "./chain/excerpt.js";

export interface RequestDifference {
  kind: "system_prompt" | "message" | "tool" | "tool_description" | "tool_parameters" | "tool_order" | "setting";
  /** The tool, the setting, or the message's role. */
  name: string | null;
  /** The message's place in the request, from 1. */
  message: number | null;
  /** Redacted text. Null where that side has no such part. */
  before: string | null;
  after: string | null;
}

export interface DiffOptions {
  /** `shared` compares only what both state, as is right where one was handed to a model and the other sent. */
  settings?: "all" | "shared" | "none";
  /** False where the recording does not say which tools were on offer. */
  tools?: boolean;
  /** Default: the built-in rules. */
  redactor?: Redactor;
}

/** How a request travels, which changes no decision. */
const NOT_SETTINGS = new Set(["messages", "tools", "stream", "stream_options"]);
const NOT_MEDIA = /^(?:text|tool_use|tool_call|reasoning|reasoning_content|thinking|redacted_thinking)$/;
/** LangChain puts stack traces into the errors that a model is told, and they differ from one machine to the next. */
const STACK_FRAME = /\n {4}at .*(?::\d+:\d+\)?|\((?:index \d+|<anonymous>)\))(?=\n|$)/g;
const BUILT_IN = createRedactor();

/** The first difference between a recorded request and today's: in messages, then tools, then settings. */
export function requestDifference(
  recorded: ChatRequest,
  today: ChatRequest,
  { settings = "all", tools = true, redactor = BUILT_IN }: DiffOptions = {},
): RequestDifference | null {
  const parts = [
    messageParts(recorded.messages, today.messages),
    tools ? toolParts(recorded.tools ?? [], today.tools ?? []) : [],
    settings === "none" ? [] : settingParts(recorded, today, settings),
  ];
  for (const group of parts) {
    for (const { kind, name = null, message = null, before, after } of group) {
      if (isAsRecorded(before, after, redactor)) continue;
      return { kind, name, message, before: shown(before, redactor), after: shown(after, redactor) };
    }
  }
  return null;
}

/** Whether `today`, had it been recorded, could have given `recorded`. */
export function isAsRecorded(recorded: unknown, today: unknown, redactor: Redactor = BUILT_IN): boolean {
  return fits(recorded, today) || (today != null && fits(recorded, safeJson(today, redactor, new Set())));
}

interface Part extends Pick<RequestDifference, "kind">, Partial<Pick<RequestDifference, "name" | "message">> {
  before: unknown;
  after: unknown;
}

function* messageParts(recorded: ChatMessage[], today: ChatMessage[]): Generator<Part> {
  for (let index = 0; index < Math.max(recorded.length, today.length); index++) {
    const [before, after] = [recorded[index], today[index]];
    const [was, is] = [roleOf(before), roleOf(after)];
    const isPrompt = was === "system" || is === "system";
    const place = {
      kind: isPrompt ? "system_prompt" : "message",
      name: isPrompt ? "system" : (was ?? is),
      message: index + 1,
    } as const;
    if (before && after && was === is) {
      yield { ...place, before: contentText(before.content), after: contentText(after.content) };
      yield { ...place, before: callsIn(before), after: callsIn(after) };
      yield { ...place, before: mediaIn(before), after: mediaIn(after) };
    } else if (isPrompt) {
      yield {
        ...place,
        before: was === "system" ? contentText(before?.content) : null,
        after: is === "system" ? contentText(after?.content) : null,
      };
    } else yield { ...place, before: before && whole(before), after: after && whole(after) };
  }
}

function* toolParts(recorded: ChatTool[], today: ChatTool[]): Generator<Part> {
  const byName = (tools: ChatTool[]): Map<string, ChatTool> => new Map(tools.map((tool) => [toolName(tool), tool]));
  const [before, after] = [byName(recorded), byName(today)];
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(name), after.get(name)];
    if (was?.function && is?.function) {
      yield {
        kind: "tool_description",
        name,
        before: was.function.description ?? "",
        after: is.function.description ?? "",
      };
      yield { kind: "tool_parameters", name, before: schemaOf(was), after: schemaOf(is) };
    } else yield { kind: "tool", name, before: was?.function ?? was, after: is?.function ?? is };
  }
  yield { kind: "tool_order", before: [...before.keys()].join(", "), after: [...after.keys()].join(", ") };
}

function* settingParts(recorded: ChatRequest, today: ChatRequest, which: "all" | "shared"): Generator<Part> {
  for (const name of new Set([...Object.keys(recorded), ...Object.keys(today)])) {
    const [before, after] = [recorded[name], today[name]];
    if (NOT_SETTINGS.has(name) || (which === "shared" && (before == null || after == null))) continue;
    yield { kind: "setting", name, before, after };
  }
}

function roleOf(message: ChatMessage | undefined): string | undefined {
  return message?.role === "developer" ? "system" : message?.role;
}

/** Without ids, which are the gateway's, and with arguments as data, since their spacing is the model's. */
function callsIn({ tool_calls }: ChatMessage): unknown[] {
  return (tool_calls ?? []).map(({ function: { name, arguments: text } }) => ({
    tool: name,
    arguments: parseArguments(text) ?? text,
  }));
}

function mediaIn({ content }: ChatMessage): unknown[] {
  return Array.isArray(content) ? content.filter((part) => isRecord(part) && !NOT_MEDIA.test(part.type)) : [];
}

function whole(message: ChatMessage): string {
  const calls = callsIn(message).map((call) => JSON.stringify(call));
  return `${message.role}: ${[contentText(message.content), ...calls].join(" ").trim()}`;
}

function schemaOf({ function: described }: ChatTool): unknown {
  const schema = described?.parameters;
  return isRecord(schema) ? { ...schema, $schema: undefined } : schema;
}

function fits(recorded: unknown, today: unknown): boolean {
  if (recorded === today || (recorded == null && today == null)) return true;
  if (typeof recorded === "string") return typeof today === "string" && fitsText(recorded, today);
  if (Array.isArray(recorded)) {
    return (
      Array.isArray(today) && recorded.length === today.length && recorded.every((item, at) => fits(item, today[at]))
    );
  }
  if (!isRecord(recorded) || !isRecord(today)) return false;
  return Object.keys({ ...recorded, ...today }).every((key) => fits(recorded[key], today[key]));
}

/** A secret that is unknown today stands for one word, so that it cannot hide a change beside it. */
function fitsText(recorded: string, today: string): boolean {
  const [was, is] = [recorded.replace(STACK_FRAME, ""), today.replace(STACK_FRAME, "")];
  if (was === is || !was.includes(REDACTED)) return was === is;
  const [first = "", ...rest] = was.split(REDACTED);
  if (!is.startsWith(first)) return false;
  let at = first.length;
  return rest.every((piece, index) => {
    const found = index === rest.length - 1 ? is.length - piece.length : is.indexOf(piece, at + 1);
    const hidden = is.slice(at, found);
    const isThere = found > at && is.startsWith(piece, found) && /^[!-~]+$|^[^\s\p{P}]+$/u.test(hidden);
    at = found + piece.length;
    return isThere;
  });
}

function shown(value: unknown, redactor: Redactor): string | null {
  if (value == null) return null;
  return textOf(safeJson(value, redactor, new Set()));
}
