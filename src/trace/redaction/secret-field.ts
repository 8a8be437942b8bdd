// Which fields of structured data are hidden whole.
import { isRecord } from "../json.js";
import { isSecretNumber, isSecretValue, type SecretKind, secretKind } from "./secret-names.js";

const SCHEMA_TYPE = /^(?:string|number|integer|boolean|object|array|null)$/;
const SCHEMA_KEYWORDS = ["$ref", "anyOf", "oneOf", "allOf", "enum"];

export function isSecretField(fields: Record<string, unknown>, key: string, value: unknown): boolean {
  const name = key === "value" ? (fields.name ?? fields.key) : key;
  const kind = typeof name === "string" ? secretKind(name) : undefined;
  // Beside a log probability, a token is a piece of the reply.
  return kind !== undefined && !("logprob" in fields) && holdsSecret(value, kind);
}

/** Lists of field names, as in a schema's `required`, look like pairs too, so the value must be more than a name. */
export function isSecretPair(name: unknown, value: unknown): boolean {
  if (typeof name !== "string" || typeof value !== "string") return false;
  const kind = secretKind(name);
  return kind !== undefined && !/^[A-Za-z_-]+\d?$/.test(value) && isSecretValue(value, kind);
}

function holdsSecret(value: unknown, kind: SecretKind): boolean {
  if (typeof value === "string") return isSecretValue(value, kind);
  if (typeof value === "number" || typeof value === "bigint") return isSecretNumber(String(value), kind);
  return typeof value === "object" && value !== null && kind !== "key" && !isSchema(value);
}

/** A tool's parameter may be named `password`. Its schema is what the model saw, and no secret. */
function isSchema(value: object): boolean {
  if (!isRecord(value) || "value" in value) return false;
  const types = [value.type].flat();
  if (types.every((type) => typeof type === "string" && SCHEMA_TYPE.test(type))) return true;
  if (SCHEMA_KEYWORDS.some((keyword) => keyword in value)) return true;
  const isPlain = Object.prototype.toString.call(value) === "[object Object]";
  return isPlain && Object.keys(value).every((key) => key === "description" || key === "title");
}
