import { type ChatTool, toolName } from "../../trace/chat.js";
import { isRecord, type Json } from "../../trace/json.js";
import { expandRanges } from "../../trace/ranges.js";
import type { DecisionStep, Run } from "../../trace/run.js";
import { findToken, haystackOf } from "./match.js";
import type { SchemaSource } from "./source.js";

type Schema = Record<string, unknown>;

const EXAMPLE = /(?:such as|e\.g\.|\beg\b|for example|for instance|examples?:|\blike\b|例如|比如|如[:： ])[^\n]*/gi;
const MAX_REFERENCES = 8;

/** The schema under which a decision was offered the tool. */
export function offeredTool({ tools }: Run, decision: DecisionStep | undefined, name: string): ChatTool | undefined {
  return expandRanges(decision?.request?.tools ?? [])
    .map((id) => tools[id]?.tool)
    .find((tool) => tool && toolName(tool) === name);
}

/** Where the tool's own schema gives this argument's value. An example shows a form and is no source. */
export function schemaSource(tool: ChatTool | undefined, path: (string | number)[], value: Json): SchemaSource | null {
  const { name = "", description, parameters } = tool?.function ?? {};
  let schemas = alternatives(parameters, parameters);
  const defaults: unknown[] = [];
  for (const key of path) {
    // A list's default gives each of its items.
    if (typeof key === "number") defaults.push(...schemas.flatMap((schema) => schema.default));
    schemas = schemas.flatMap((schema) => alternatives(child(schema, key), parameters));
  }
  const source = (field: SchemaSource["field"]): SchemaSource => ({ kind: "schema", tool: name, field });
  if (defaults.includes(value) || schemas.some((schema) => schema.default === value)) return source("default");
  if (schemas.some((schema) => schema.const === value)) return source("const");
  if (schemas.some((schema) => Array.isArray(schema.enum) && schema.enum.includes(value))) return source("enum");
  if (typeof value !== "string" || !/[\p{L}\d]/u.test(value)) return null;
  const described = [description, ...schemas.map((schema) => schema.description)].some(
    (text) => typeof text === "string" && findToken(haystackOf(text.replace(EXAMPLE, "")), value),
  );
  return described ? source("description") : null;
}

function child(schema: Schema, key: string | number): unknown {
  if (typeof key === "number") return schema.items;
  return isRecord(schema.properties) ? schema.properties[key] : undefined;
}

/** The schema, and those that it refers to or offers a choice of. */
function alternatives(start: unknown, root: unknown): Schema[] {
  const found = new Set<Schema>(isRecord(start) ? [start] : []);
  for (const schema of found) {
    const keys = typeof schema.$ref === "string" ? schema.$ref.split("/", MAX_REFERENCES).slice(1) : null;
    const target = keys?.reduce<unknown>((at, key) => (isRecord(at) ? at[key] : undefined), root);
    for (const other of [target, schema.anyOf, schema.oneOf, schema.allOf].flat())
      if (isRecord(other)) found.add(other);
  }
  return [...found];
}
