import type { ResolvedModel } from "../../settings/resolve-model.js";
import { readApiKey } from "../api-key.js";
import { endpoints, shownUrl } from "../endpoints.js";
import { exchange } from "../http/exchange.js";
import { listModels } from "../list-models.js";
import { ReplyReader } from "../reply/reply-reader.js";
import type { Target } from "../target.js";
import { type Finding, failed } from "./check.js";

export interface Access {
  key: Finding;
  base_url: Finding;
  /** Null where no call can succeed. */
  target: Target | null;
  /** Null where the gateway gave no list. */
  ids: string[] | null;
}

const ABOUT_THE_KEY = ["key_rejected", "oauth_required", "no_balance", "forbidden"];
const NO_LIST = ["wrong_base_url", "no_choices", "bad_reply", "request_rejected", "forbidden"];
const SIGNS_OF_AN_API = ["request_rejected", "unknown_model"];
const GUESS_SECONDS = 3;

/** Checks a gateway's key and base URL, without spending tokens. */
export async function checkAccess(model: ResolvedModel): Promise<Access> {
  let target: Target;
  try {
    target = { model, apiKey: readApiKey(model), url: endpoints(model.base_url).chat };
  } catch (error) {
    return {
      key: failed(error),
      base_url: { status: "not_checked", message: "No request is made without the key." },
      target: null,
      ids: null,
    };
  }
  const name = model.api_key_env;
  const key = (outcome: string): Finding => ({
    status: "pass",
    message: name === "" ? "None is sent, as api_key_env names no variable." : `${name} is set, and ${outcome}.`,
  });
  let fault: Finding | null;
  try {
    const ids = await listModels(target);
    const message = `${shownUrl(endpoints(model.base_url).models)} lists ${ids.length} ${ids.length === 1 ? "model" : "models"}.`;
    return {
      key: key("was accepted for the list of models"),
      base_url: { status: "pass", message },
      target,
      ids: ids.length > 0 ? ids : null,
    };
  } catch (error) {
    fault = failed(error);
  }
  if (NO_LIST.includes(fault.code ?? "")) fault = await knock(target);
  if (fault === null) {
    return {
      key: key("was not refused"),
      base_url: { status: "warn", message: "The chat API answers, but gives no list of models." },
      target,
      ids: null,
    };
  }
  if (ABOUT_THE_KEY.includes(fault.code ?? "")) {
    return { key: fault, base_url: { status: "pass", message: "A server answers there." }, target: null, ids: null };
  }
  const better = ["wrong_base_url", "no_choices", "bad_reply"].includes(fault.code ?? "")
    ? await findBaseUrl(target)
    : undefined;
  return {
    key: { ...key("could not be tried"), status: name === "" ? "pass" : "not_checked" },
    base_url: better ? { ...fault, fix: `Write base_url = "${better}": a list of models answers there.` } : fault,
    target: null,
    ids: null,
  };
}

/**
 * Some gateways list no models. A request without model or messages costs nothing, and the way it is refused
 * shows what is there. Null is a chat API.
 */
async function knock(target: Target): Promise<Finding | null> {
  const { sink, broken } = await exchange(target, {
    body: '{"messages":[]}',
    sinkFor: (status) => new ReplyReader({ target, status }),
  });
  const error = sink ? sink.end(broken).error : broken;
  return error === null || SIGNS_OF_AN_API.includes(error.code) ? null : failed(error);
}

/** Tries the usual paths of the same host, which is the only one that the key may go to. */
async function findBaseUrl(target: Target): Promise<string | undefined> {
  const { origin } = target.url;
  const timeout_seconds = Math.min(GUESS_SECONDS, target.model.timeout_seconds);
  for (const base_url of [origin, `${origin}/api`]) {
    if (shownUrl(endpoints(base_url).chat) === shownUrl(target.url)) continue;
    const ids = await listModels({ ...target, model: { ...target.model, base_url, timeout_seconds } }).catch(() => []);
    if (ids.length > 0) return base_url;
  }
  return undefined;
}
