import { type ChatToolCall, parseArguments } from "../../trace/chat.js";
import { isRecord, type JsonObject, parseJson } from "../../trace/json.js";

const SIGNATURE_FIELDS = ["extra_content", "thought_signature", "provider_specific_fields"];

/** Puts tool calls together from their pieces. */
export class ToolCalls {
  readonly calls: ChatToolCall[] = [];
  readonly #byIndex = new Map<unknown, ChatToolCall>();
  /** Calls whose last piece ended in a brace. Parsing the others at every piece would take quadratic time. */
  readonly #mayBeWhole = new Set<ChatToolCall>();

  /** `isWhole` marks an entry of a finished message, which never continues another. */
  add(piece: Record<string, unknown>, isWhole: boolean): void {
    const given = isRecord(piece.function) ? piece.function : {};
    const id = typeof piece.id === "string" ? piece.id : "";
    const name = typeof given.name === "string" ? given.name : "";
    const text =
      typeof given.arguments === "string"
        ? given.arguments
        : given.arguments == null
          ? ""
          : JSON.stringify(given.arguments);
    let call = isWhole ? undefined : this.#byIndex.get(piece.index ?? null);
    if (!call || startsAnother(call, id, name, this.#mayBeWhole.has(call) && text.startsWith("{"))) {
      if (!isWhole && id === "" && name === "" && text === "") return;
      call = { id, type: "function", function: { name, arguments: "" } };
      this.calls.push(call);
      this.#byIndex.set(piece.index ?? null, call);
    }
    call.id ||= id;
    call.function.name ||= name;
    // Some relays open a call with the placeholder `{}` and then stream the real arguments.
    const isPlaceholder = call.function.arguments === "{}" && text.trim() !== "";
    call.function.arguments = isPlaceholder ? text : call.function.arguments + text;
    if (text.trimEnd().endsWith("}")) this.#mayBeWhole.add(call);
    else if (text !== "") this.#mayBeWhole.delete(call);
    for (const field of SIGNATURE_FIELDS) if (piece[field]) call[field] = piece[field];
  }
}

/** A call's arguments, or `undefined` where they are not a JSON object. None, and `null`, are `{}`. */
export function argumentsOf(call: ChatToolCall): JsonObject | undefined {
  const parsed = parseArguments(call.function.arguments);
  return parsed === null ? {} : isRecord(parsed) ? parsed : undefined;
}

/** Gemini gives parallel calls one index, or none, while others repeat the id and the name in every piece. */
function startsAnother(call: ChatToolCall, id: string, name: string, mayOpen: boolean): boolean {
  if (name === "" || call.function.name === "") return false;
  if (name !== call.function.name) return true;
  if (id !== "" && call.id !== "") return id !== call.id;
  return mayOpen && parseJson(call.function.arguments) !== undefined;
}
