import type { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { parseJson } from "../../trace/json.js";
import { likelyBaseUrl, shownUrl } from "../endpoints.js";
import type { Target } from "../target.js";
import { type ErrorBody, readErrorBody } from "./error-body.js";
import { excerpt, type FailureCode, failure } from "./failure.js";
import { recognise } from "./recognise.js";

/** Names the cause of a response that holds no reply, whatever its status. */
export function diagnoseResponse(target: Target, status: number, body: string): DecisionTracerError {
  const isPage = /^\s*</.test(body);
  const error = isPage ? null : readErrorBody(body);
  const words = isPage ? (/<title>([^<]{1,200})/i.exec(body)?.[1] ?? "") : (error?.message ?? body);
  const code = codeOf(status, body, error, isPage);
  const [cause, fix] = explain(code, target, isPage);
  const said = excerpt(words, target);
  const answer = `${shownUrl(target.url)} answered ${status}${said === "" ? "." : `: "${said}"`}`;
  return failure(code, `${cause} ${answer}`, fix);
}

function codeOf(status: number, body: string, error: ErrorBody | null, isPage: boolean): FailureCode {
  if (isPage) return status < 300 || status === 400 ? "wrong_base_url" : recognise(status, "");
  if (error) return recognise(status < 300 ? (error.status ?? status) : status, error.signs);
  if (status >= 300) return recognise(status, body.slice(0, 4000));
  const isApi = body === "" || parseJson(body) !== undefined || /^(?:data|event)?:/.test(body);
  return isApi ? "no_choices" : "bad_reply";
}

function explain(code: FailureCode, { model, apiKey }: Target, isPage: boolean): [cause: string, fix: string] {
  const { id, api_key_env } = model;
  const key = api_key_env === "" ? "the key" : `the key in ${api_key_env}`;
  switch (code) {
    case "key_rejected":
      return apiKey === null
        ? ["The gateway wants a key, and none was sent.", "Name the variable that holds it in api_key_env."]
        : [`The gateway rejected ${key}.`, `Check that ${key} is whole, still valid, and made for this base_url.`];
    case "oauth_required":
      return [
        "This endpoint wants OAuth; use an API key.",
        "Set base_url to the provider's API-key endpoint, and put an API key, not a login token, in the variable that api_key_env names.",
      ];
    case "forbidden":
      return [
        "The gateway refused access.",
        `Check that ${key} may use ${id}, and that your address or region is allowed.`,
      ];
    case "no_balance":
      return ["The account's balance or quota is used up.", `Top up the account, or raise the quota of ${key}.`];
    case "wrong_base_url":
      return [
        isPage ? "This is a web page, not an API." : "There is no such API at this URL.",
        `Correct base_url. The likely one is ${likelyBaseUrl(model.base_url)}; the provider's documentation has it as the OpenAI-compatible base URL.`,
      ];
    case "unknown_model":
      return [
        `The gateway does not serve the model "${id}".`,
        "Correct the id under [models]. To check every candidate, run: decision-tracer doctor",
      ];
    case "context_overflow":
      return [
        `The request is too long for the context of ${id}.`,
        "Shorten the history or the tool results, lower max_tokens, or use a model with a larger context.",
      ];
    case "rate_limit":
      return [
        "The gateway's rate limit was reached.",
        "Wait and try again, make fewer calls at once, or have the limit raised.",
      ];
    case "server_error":
      return ["The gateway, or the provider behind it, failed.", "Try again later, or use another model."];
    case "content_filtered":
      return ["A content filter refused the request.", "Reword the request, or use another model."];
    case "malformed_tool_call":
      return [`${id} did not produce a valid tool call.`, "Try again, or use a model that is better at tool calls."];
    case "proxy_refused":
      return ["A proxy on the way wants a login.", "Put it in the proxy's URL, as in http://user:password@host:port."];
    case "no_choices":
      return [
        "The reply has no choices, so no answer.",
        "Try again. If it repeats, check base_url and the model with: decision-tracer doctor",
      ];
    case "bad_reply":
      return [
        "The reply is neither whole JSON nor an event stream.",
        "Check that base_url is an OpenAI-compatible API with: decision-tracer doctor",
      ];
    default:
      return [
        `The gateway refused the request for ${id}.`,
        "Change what its message names: often a temperature, an extra_body field or a tool choice that this model does not take.",
      ];
  }
}
