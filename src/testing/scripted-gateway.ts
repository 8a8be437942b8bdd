import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { messageOf } from "../errors/message-of.js";
import { listenOnLoopback } from "../gateway/http/loopback.js";
import { settingsFrom } from "../settings/load-settings.js";
import type { Settings } from "../settings/settings.js";
import type { ChatRequest } from "../trace/chat.js";
import { completionChunks, completionOf, type ScriptedReply } from "./scripted-reply.js";

/** A model made of code: it sees each request whole, and decides from that alone. */
export type ScriptedModel = (request: ChatRequest) => ScriptedReply | Promise<ScriptedReply>;

export interface ScriptedGatewayOptions {
  /** By model id. Ids that start with `scripted` are labelled as scripts in traces and reports. */
  models: Record<string, ScriptedModel>;
  /** Where set, a request without this bearer key gets a 401. */
  apiKey?: string;
}

export interface ScriptedGateway {
  /** The base URL, without `/v1`. */
  url: string;
  /** Every chat request so far, as it arrived. */
  requests: { body: ChatRequest; headers: IncomingHttpHeaders }[];
  /** Settings with each model as a candidate under its id, the first as default. `tables` are laid over them. */
  settings(tables?: Record<string, object>): Settings;
  close(): Promise<void>;
}

/** Starts an OpenAI-compatible gateway on loopback, whose models are scripts. */
export async function startScriptedGateway({ models, apiKey }: ScriptedGatewayOptions): Promise<ScriptedGateway> {
  const requests: ScriptedGateway["requests"] = [];
  const ids = Object.keys(models);

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (apiKey !== undefined && request.headers.authorization !== `Bearer ${apiKey}`) {
      return fail(response, 401, "Invalid API key.", "invalid_api_key");
    }
    if (request.url === "/v1/models") return send(response, 200, { object: "list", data: ids.map((id) => ({ id })) });
    if (request.url !== "/v1/chat/completions") return fail(response, 404, "No such path.", "not_found");
    const body = (await json(request)) as ChatRequest;
    requests.push({ body, headers: request.headers });
    const model = ids.includes(body.model ?? "") ? models[body.model ?? ""] : undefined;
    if (!model) return fail(response, 400, `The model ${body.model} does not exist.`, "model_not_found");

    const reply = await model(body);
    if (typeof reply === "object" && "status" in reply) return send(response, reply.status, reply.body, reply.headers);
    const completion = completionOf(reply, body);
    if (!body.stream) return send(response, 200, completion);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const chunk of completionChunks(completion)) response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    response.end("data: [DONE]\n\n");
  }

  const server = createServer((request, response) => {
    // Not a 5xx, which a client would retry: a script that throws will throw again.
    serve(request, response).catch((error) =>
      fail(response, 400, `The script failed: ${messageOf(error)}`, "script_failed"),
    );
  });
  const url = await listenOnLoopback(server, 0);

  return {
    url,
    requests,
    settings(tables = {}) {
      const candidates = Object.fromEntries(ids.map((id) => [id, id]));
      const data = {
        ...tables,
        api: { base_url: url, ...tables.api },
        models: { default: ids[0], candidates, ...tables.models },
      };
      return settingsFrom(data, { file: null, root: process.cwd() });
    },
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}

function send(response: ServerResponse, status: number, body: unknown, headers: Record<string, string> = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

function fail(response: ServerResponse, status: number, message: string, code: string): void {
  send(response, status, { error: { message, code } });
}
