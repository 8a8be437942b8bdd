import { isRecord, parseJson } from "../../trace/json.js";

export interface ErrorBody {
  /** What the gateway says, for people. */
  message: string;
  /** The message with the error's codes, for recognising it. */
  signs: string;
  /** The HTTP status that an error inside a 200 gives itself. */
  status: number | null;
}

const MAX_SIGN_CHARACTERS = 4000;

/** The error in a JSON body, wrapped in any of the usual ways, or null where it has none. */
export function readErrorBody(text: string): ErrorBody | null {
  const parsed: unknown = parseJson(text);
  const body: unknown = Array.isArray(parsed) ? parsed[0] : parsed;
  if (!isRecord(body)) return null;
  const error = [body.error, body.base_resp, body.detail].find(isRecord) ?? body;
  const upstream = isRecord(error.metadata) ? error.metadata.raw : undefined;
  const said = [
    error.error,
    error.error_description,
    error.message,
    error.msg,
    error.status_msg,
    error.detail,
    upstream,
  ];
  const codes = [error.code, error.type, error.status, error.status_code];
  const message = said.filter(isText).join(": ");
  if (message === "" && !isRecord(body.error)) return null;
  const status = codes.map(Number).find((code) => code >= 400 && code < 600) ?? null;
  const signs = `${codes.filter(isText).join(" ")} ${message}`.slice(0, MAX_SIGN_CHARACTERS);
  return { message: message || text, signs, status };
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}
