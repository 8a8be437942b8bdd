import { nearest } from "../errors/nearest.js";
import { isRecord, parseJson } from "../trace/json.js";
import { endpoints } from "./endpoints.js";
import { diagnoseResponse } from "./failure/diagnose-response.js";
import { excerpt, tooLarge } from "./failure/failure.js";
import { exchange } from "./http/exchange.js";
import type { Target } from "./target.js";

const MAX_LIST_BYTES = 32 * 2 ** 20;
const MAX_ID_CHARACTERS = 200;
const SUGGESTIONS = 3;

/** The ids that the gateway says it serves. Spends no tokens. */
export async function listModels({ model, apiKey }: Omit<Target, "url">, signal?: AbortSignal): Promise<string[]> {
  const target = { model, apiKey, url: endpoints(model.base_url).models };
  const { sink, broken } = await exchange(target, { signal, sinkFor: (status) => new WholeBody(status) });
  signal?.throwIfAborted();
  if (!sink || broken) throw broken;
  if (sink.done) throw tooLarge(target, MAX_LIST_BYTES);
  const text = new TextDecoder().decode(Buffer.concat(sink.chunks));
  const body = parseJson(text);
  const entries = isRecord(body) ? body.data : body;
  if (sink.status >= 300 || !Array.isArray(entries)) throw diagnoseResponse(target, sink.status, text);
  return entries
    .map((entry) => (isRecord(entry) ? entry.id : entry))
    .filter((id): id is string => typeof id === "string" && id.length <= MAX_ID_CHARACTERS);
}

/** A sentence with the listed ids most like the target's; empty where there are none. */
export function nearestIds(target: Target, ids: string[]): string {
  const { id } = target.model;
  const others = [...new Set(ids)].filter((other) => other !== id);
  // A vendor prefix or a date makes the right id look far away by edit distance.
  const related = others.filter((other) => other.toLowerCase().includes(id.toLowerCase()));
  const best = [...new Set([...nearest(id, related, SUGGESTIONS), ...nearest(id, others, SUGGESTIONS)])].slice(
    0,
    SUGGESTIONS,
  );
  return best.length === 0 ? "" : `The nearest ids in its list: ${excerpt(best.join(", "), target)}.`;
}

class WholeBody {
  readonly status: number;
  readonly chunks: Uint8Array[] = [];
  done = false;
  #bytes = 0;

  constructor(status: number) {
    this.status = status;
  }

  push(bytes: Uint8Array): boolean {
    this.chunks.push(bytes);
    this.#bytes += bytes.length;
    this.done = this.#bytes > MAX_LIST_BYTES;
    return false;
  }
}
