import type { ServerResponse } from "node:http";

/** An answer that comes from the proxy itself. */
export interface Refusal {
  status: number;
  code: string;
  problem: string;
  fix: string;
}

/** In OpenAI's error form, so that a client shows the message. */
export function refuse(response: ServerResponse, { status, code, problem, fix }: Refusal): void {
  const error = { message: `decision-tracer proxy: ${problem} ${fix}`, type: "proxy_error", code };
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
}
