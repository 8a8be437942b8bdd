// What a server needs to serve this machine alone.
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";

/** Takes any port, so that a tunnel may have its own. A site that rebinds its name to loopback still sends that name. */
export function isLoopbackHost(hostHeader = ""): boolean {
  return /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i.test(hostHeader);
}

/** Listens on 127.0.0.1, on a free port for 0, and returns the server's origin. */
export async function listenOnLoopback(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (cause) {
    const problem = `Port ${port} cannot be used (${messageOf(cause)}).`;
    const fix = "Choose another with --port, or --port 0 for a free one.";
    throw new DecisionTracerError({ code: "bad_port", problem, fix, cause });
  }
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
