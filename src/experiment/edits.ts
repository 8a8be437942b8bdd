import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { nearest } from "../errors/nearest.js";
import { type ChatMessage, type ChatRequest, contentText, isSystem, toolName } from "../trace/chat.js";
import { escapeRegExp } from "../trace/escape-reg-exp.js";
import type { Run } from "../trace/run.js";
import { mapTexts } from "./context/texts.js";

/** Changes to what a model sees. */
export interface Edits {
  /** Texts to take out of messages and tool descriptions, wherever they stand. */
  drop?: string[];
  replace?: { from: string; to: string }[];
  /** Other results for the tool calls at these steps. */
  results?: { step: number; text: string }[];
  /** Another system prompt. */
  system?: string;
  /** Other descriptions, by tool name. */
  descriptions?: Record<string, string>;
}

interface Edit {
  apply(request: ChatRequest): ChatRequest;
  /** What to say where it changes nothing. */
  idle(request: ChatRequest): { problem: string; fix: string };
}

const SEE_CONTEXT = "See what the model saw with: decision-tracer explain --step N";

export function hasEdits({ drop = [], replace = [], results = [], system, descriptions = {} }: Edits): boolean {
  return drop.length + replace.length + results.length + Object.keys(descriptions).length > 0 || system !== undefined;
}

/** Returns a function that applies the edits to any request of this run, or of a continuation of it. */
export function editor(run: Run, edits: Edits): (request: ChatRequest) => ChatRequest {
  const all = editsIn(run, edits);
  return (request) => all.reduce((edited, edit) => edit.apply(edited), request);
}

/** Throws for an edit that leaves this request as it is: its experiment would pass for "no effect". */
export function checkEdits(run: Run, edits: Edits, request: ChatRequest): void {
  let current = request;
  for (const edit of editsIn(run, edits)) {
    const next = edit.apply(current);
    if (JSON.stringify(next) === JSON.stringify(current))
      throw new DecisionTracerError({ code: "idle_edit", ...edit.idle(current) });
    current = next;
  }
}

function editsIn(run: Run, { drop = [], replace = [], results = [], system, descriptions = {} }: Edits): Edit[] {
  return [
    ...results.map(({ step, text }) => resultEdit(run, step, text)),
    ...(system === undefined ? [] : [systemEdit(system)]),
    ...Object.entries(descriptions).map(([tool, text]) => descriptionEdit(tool, text)),
    ...[...replace, ...drop.map((from) => ({ from, to: "" }))].map(textEdit),
  ];
}

function textEdit({ from, to }: { from: string; to: string }): Edit {
  if (from.trim() === "")
    throw new DecisionTracerError({
      code: "idle_edit",
      problem: "The text to drop or replace is empty.",
      fix: SEE_CONTEXT,
    });
  // Text copied from a terminal has been wrapped and indented.
  const words = escapeRegExp(from.trim())
    // A space between two words is part of the text: "in to" is not "into".
    .replace(/(?<=\w)([ \t]+)(?=\w)|\s+/g, (_, between?: string) => (between ? "\\s+" : "\\s*"));
  const [leads, trails] = [/^\s/.test(from), /\s$/.test(from)];
  // White space at an end marks a word's edge, and stays where it is.
  const start = leads && /^\s+\w/.test(from) ? "\\b" : "";
  const end = trails && /\w$/.test(from.trimEnd()) ? "\\b" : "";
  const pattern = new RegExp(start + words + end, "g");
  const opened = leads ? to.trimStart() : to;
  const replacement = trails ? opened.trimEnd() : opened;
  return {
    apply: (request) => mapTexts(request, (text) => text.replace(pattern, () => replacement)),
    idle: () => ({ problem: `The text "${from}" is not in this step's context.`, fix: SEE_CONTEXT }),
  };
}

function resultEdit(run: Run, number: number, text: string): Edit {
  const step = run.steps[number - 1];
  if (step?.type !== "tool_call") {
    const fix = "Take the number of a Tool step from: decision-tracer explain";
    throw new DecisionTracerError({ code: "unknown_step", problem: `Step ${number} is not a tool call.`, fix });
  }
  const recorded = run.messages.flatMap((entry) =>
    entry?.step === number && entry.message.role === "tool" ? entry.message : [],
  );
  const change = (message: ChatMessage): ChatMessage => {
    const own = contentText(message.content);
    if (
      recorded.some(
        ({ tool_call_id, content }) => tool_call_id === message.tool_call_id && contentText(content) === own,
      )
    ) {
      return { ...message, content: text };
    }
    // A text agent's results, and a retriever's documents, stand inside a prompt.
    if (recorded.length > 0 || !step.output || message.role === "assistant") return message;
    const label = step.kind === "tool" && own.includes(`Observation: ${step.output}`) ? "Observation: " : "";
    return own.includes(step.output)
      ? { ...message, content: own.replace(label + step.output, () => label + text) }
      : message;
  };
  return {
    apply: (request) => ({ ...request, messages: request.messages.map(change) }),
    idle: () => ({
      problem: `The result of step ${number} is not in this step's context, or is that text already.`,
      fix: SEE_CONTEXT,
    }),
  };
}

function systemEdit(content: string): Edit {
  return {
    apply(request) {
      const start = request.messages.findIndex((message) => !isSystem(message));
      const role = start > 0 ? (request.messages[0]?.role ?? "system") : "system";
      const rest = start < 0 ? [] : request.messages.slice(start);
      return { ...request, messages: content === "" ? rest : [{ role, content }, ...rest] };
    },
    idle: () => ({ problem: "That is the system prompt already.", fix: SEE_CONTEXT }),
  };
}

function descriptionEdit(name: string, description: string): Edit {
  return {
    apply(request) {
      const tools = request.tools?.map((tool) =>
        tool.function?.name === name ? { ...tool, function: { ...tool.function, description } } : tool,
      );
      return tools ? { ...request, tools } : request;
    },
    idle({ tools = [] }) {
      const names = tools.map(toolName);
      if (names.includes(name)) return { problem: `That is the description of ${name} already.`, fix: SEE_CONTEXT };
      const fix =
        names.length > 0
          ? `Did you mean ${nearest(name, names)[0]}?`
          : "Where tools are described in the prompt, replace that text instead.";
      return { problem: `No tool named ${name} was offered at this step.`, fix };
    },
  };
}
