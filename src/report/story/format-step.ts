import type { WholeDecision, WholeStep } from "../../analysis/chain/types.js";
import { count, shortId } from "../../analysis/wording/units.js";
import { type ChatMessage, toolName } from "../../trace/chat.js";
import { PLAIN, type Terminal } from "../terminal.js";
import { Lines } from "./lines.js";
import { addDecision, addHeading, addToolCall } from "./steps.js";

const ALTERATIONS: Record<WholeDecision["request_altered"][number], string> = {
  redacted: "secrets were redacted",
  marker: "media or values that JSON cannot hold were replaced by markers",
  omitted: "an include_ switch kept text out",
  missing: "part of it is missing from the trace",
};

/** One step whole: all that a model saw and said, or a tool's input and result. */
export function formatStep(step: WholeStep, terminal: Terminal = PLAIN): string {
  const lines = new Lines(terminal);
  lines.line("", `Run ${shortId(step.trace_id)}${step.scripted ? " (a scripted model)" : ""}`, lines.palette.bold);
  addHeading(lines, step);
  if (step.type === "tool_call") {
    addToolCall(lines, step);
    addBlock(lines, "input", step.input);
    addBlock(lines, "result", step.output);
    if (step.artifact !== null)
      addBlock(lines, "artifact (not shown to the model)", JSON.stringify(step.artifact, null, 2));
    return lines.toString();
  }
  addDecision(lines, step);
  addRequest(lines, step);
  if (step.reply) {
    addTitle(lines, "What it replied");
    addBlock(lines, `reasoning (${step.reply.reasoning?.field})`, step.reply.reasoning?.text ?? null);
    addBlock(
      lines,
      "assistant",
      messageText({ role: "assistant", content: step.reply.text, tool_calls: step.reply.tool_calls }),
    );
  }
  return lines.toString();
}

function addRequest(lines: Lines, { request, request_basis, request_altered }: WholeDecision): void {
  addTitle(lines, "What the model saw");
  if (!request) {
    lines.line("", "The request was not recorded.");
    return;
  }
  const { messages, tools = [], ...settings } = request;
  const basis =
    request_basis === "sent" ? "The request as it was sent" : "Rebuilt from the messages that the model was handed";
  const but =
    request_altered.length > 0 ? `, but ${request_altered.map((kind) => ALTERATIONS[kind]).join(", and ")}` : "";
  lines.line(
    "",
    `${basis}${but}: ${count(messages.length, "message")}, ${count(tools.length, "tool")}.`,
    lines.palette.dim,
  );
  if (Object.keys(settings).length > 0) addBlock(lines, "settings", JSON.stringify(settings));
  for (const tool of tools) {
    const { description, parameters } = tool.function ?? { parameters: tool };
    addBlock(lines, `tool ${toolName(tool)}`, [description, JSON.stringify(parameters)].filter(Boolean).join("\n"));
  }
  for (const message of messages)
    addBlock(lines, [message.role, message.tool_call_id].filter(Boolean).join(" "), messageText(message));
}

function messageText({ role: _role, tool_call_id: _id, content, tool_calls, ...rest }: ChatMessage): string {
  const parts = Array.isArray(content)
    ? content.map((part) => (part.type === "text" ? part.text : JSON.stringify(part)))
    : [content];
  const calls = (tool_calls ?? []).map(
    ({ id, function: call }) => `calls ${call.name} ${call.arguments}${id ? ` (${id})` : ""}`,
  );
  const others = Object.entries(rest).flatMap(([key, value]) =>
    value == null || key === "name" ? [] : `${key}: ${JSON.stringify(value)}`,
  );
  return [...parts, ...calls, ...others].filter(Boolean).join("\n");
}

function addTitle(lines: Lines, title: string): void {
  lines.indent = "";
  lines.blank();
  lines.line("", title, lines.palette.bold);
}

/** The text is indented, so that nothing in it can pass for a heading. */
function addBlock(lines: Lines, title: string, text: string | null): void {
  if (text === null) return;
  lines.indent = "";
  lines.blank();
  lines.line("", `[${title}]`, lines.palette.cyan);
  lines.text("  ", text || "(empty)");
}
