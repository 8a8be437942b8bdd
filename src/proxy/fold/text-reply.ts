import { isRecord, parseJson } from "../../trace/json.js";
import { beforeObservation, parseReact } from "../../trace/react-text.js";

interface TextReply {
  action: { tool: string; input: unknown } | null;
  answer: string | null;
}

/** A text agent's reply as its executor would read it: ReAct's lines, or a structured-chat agent's JSON object. */
export function readTextReply(text: string): TextReply {
  const react = parseReact(text);
  if (react?.action) return react;
  const said = text.includes('"action_input"') ? beforeObservation(text) : "";
  const blob = parseJson(said.slice(said.indexOf("{"), said.lastIndexOf("}") + 1));
  if (!isRecord(blob) || typeof blob.action !== "string") return { action: null, answer: react?.answer ?? null };
  const { action: tool, action_input: input = "" } = blob;
  if (tool !== "Final Answer") return { action: { tool, input }, answer: null };
  return { action: null, answer: typeof input === "string" ? input : JSON.stringify(input) };
}
