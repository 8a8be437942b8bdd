import { list, nullable, object, type Shape, string } from "./shape.js";

const parts = list(object({ type: string }, { text: string }));
const content: Shape = (value) => (value === null || typeof value === "string" ? null : parts(value));

export const toolCall = object({ function: object({ name: string, arguments: string }) }, { id: nullable(string) });

/** Clients send null for a field they leave empty, and a request is kept as it was sent. */
export const chatMessage = object(
  { role: string },
  { content, name: nullable(string), tool_calls: nullable(list(toolCall)), tool_call_id: nullable(string) },
);

export const chatTool = object(
  { type: string },
  { function: object({ name: string }, { description: nullable(string) }) },
);
