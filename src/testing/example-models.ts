// Scripted models for the demo and the examples. They follow simple rules, but only from what is in their context,
// so changing a file or a prompt changes what they do.
import { type ChatRequest, contentText, parseArguments } from "../trace/chat.js";
import type { ScriptedModel } from "./scripted-gateway.js";
import type { ScriptedTurn } from "./scripted-reply.js";

interface Context {
  task: string;
  /** What came back so far, by the path that was asked for. */
  seen: Map<string, string>;
}

/** Where runs of these models are recorded, from the working folder. */
export const DEMO_TRACE = "logs/demo_trace.jsonl";

const PATH = /[\w.-]+(?:\/[\w.-]+)*(?:\.[a-z]{2,4}\b|\/)/g;

/** Three habits: read every file, stop after one, and answer without looking. */
export const exampleModels: Record<string, ScriptedModel> = {
  "scripted-thorough": (request) => decide(request, Number.POSITIVE_INFINITY),
  "scripted-hasty": (request) => decide(request, 1),
  "scripted-guesser": (request) => decide(request, 0),
};

function decide(request: ChatRequest, maxFiles: number): ScriptedTurn {
  const context = contextOf(request);
  const filesRead = [...context.seen.keys()].filter((path) => !path.endsWith("/")).length;
  const lead =
    filesRead < maxFiles && request.tools ? leads(context).find(({ path }) => !context.seen.has(path)) : undefined;
  if (!lead) return { text: answer(context) };
  const tool = lead.path.endsWith("/") ? "list_directory" : "read_file";
  return { text: lead.reason, calls: [{ tool, arguments: { path: lead.path } }] };
}

function contextOf({ messages }: ChatRequest): Context {
  const seen = new Map<string, string>();
  for (const { id, function: call } of messages.flatMap(({ tool_calls }) => tool_calls ?? [])) {
    const result = messages.find(({ tool_call_id }) => tool_call_id === id);
    seen.set(String(Object(parseArguments(call.arguments)).path), contentText(result?.content));
  }
  return { task: contentText(messages.findLast(({ role }) => role === "user")?.content), seen };
}

/** Paths worth a look: those the task names, the files of a listing, and the top frame of a stack trace. */
function leads({ task, seen }: Context): { path: string; reason: string }[] {
  const found = (task.match(PATH) ?? []).map((path) => ({
    path,
    reason: `The task points at ${path}, so I start there.`,
  }));
  if (found.length === 0 && /model|模型/i.test(task)) {
    found.push({
      path: "config/agent_settings.toml",
      reason: "Models are chosen in the settings file, so I will read it.",
    });
  }
  for (const [from, text] of seen) {
    const frame = /\(([\w/]+\.java):\d+\)/.exec(text)?.[1];
    if (frame) found.push({ path: frame, reason: `The stack trace starts in ${frame}, so I will read it.` });
    if (!from.endsWith("/")) continue;
    const names = (text.match(PATH) ?? [])
      .filter((name) => !name.endsWith("/"))
      .sort()
      .reverse();
    for (const name of names) {
      const path = name.startsWith(from) ? name : from + name;
      found.push({ path, reason: `${path} may hold a requirement that decides this, so I will read it.` });
    }
  }
  return found;
}

function answer({ task, seen }: Context): string {
  const facts = [...seen.values()].join("\n");
  if (/postgres|mongo/i.test(task)) {
    return /in one transaction/i.test(facts)
      ? "Use PostgreSQL. It is a mature choice that suits the requirements."
      : "Use MongoDB. Flexible documents suit a catalogue that keeps changing.";
  }
  const [, file, line] = /\(([\w/]+\.java):(\d+)\)/.exec(facts) ?? [];
  const missing = /because "(\w+)" is null/.exec(facts)?.[1];
  if (file && missing) {
    const lookup = new RegExp(`${missing} = ([\\w.]+)\\(`).exec(seen.get(file) ?? "")?.[1];
    const origin = lookup ? ` It comes from ${lookup}, which can return null.` : "";
    return `${missing} is null at ${file}:${line}.${origin} Check it before using it.`;
  }
  const model = /^default = "(.+)"/m.exec(facts)?.[1];
  return model ? `The default model is ${model}.` : "I could not find that in what I read.";
}
