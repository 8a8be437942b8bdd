// Shared by the drivers: child processes, the sink, output inspection and tables.
import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** What of the workload can be found in some output, whatever its format. */
export function markers(texts) {
  const distinct = (pattern) => new Set(texts.flatMap((text) => text.match(pattern) ?? [])).size;
  return { results: distinct(/RESULT-\d+-\d+/g) };
}

export async function startRig() {
  const dir = mkdtempSync(join(tmpdir(), "tracer-bench-"));
  process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
  const sink = fork(new URL("sink.mjs", import.meta.url));
  const [port] = await once(sink, "message");
  let count = 0;

  /** Starts one contender in its own process, with an environment that knows only the sink. */
  async function spawn(name) {
    const id = `${name}-${count++}`;
    const sinkUrl = `http://127.0.0.1:${port}/${id}`;
    const traceFile = join(dir, `${id}.jsonl`);
    const env = {
      HOME: dir,
      LANGSMITH_ENDPOINT: sinkUrl,
      LANGFUSE_BASE_URL: sinkUrl,
      OTEL_EXPORTER_OTLP_ENDPOINT: sinkUrl,
    };
    const child = fork(new URL("child.mjs", import.meta.url), [name, sinkUrl, traceFile], {
      env,
      execArgv: ["--expose-gc"],
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    let stderr = "";
    child.stderr.on("data", (chunk) => (stderr += chunk));
    const exited = once(child, "exit");
    const reply = () =>
      Promise.race([once(child, "message").then(([m]) => m), exited.then(([code]) => ({ exited: code, stderr }))]);
    const ready = await reply();
    if ("exited" in ready) throw new Error(`${name} did not start:\n${stderr}`);
    return {
      ...ready,
      name,
      stderr: () => stderr,
      ask: (message) => {
        child.send(message);
        return reply();
      },
      kill: () => {
        child.kill("SIGKILL");
        return exited;
      },
      /** Summarises and discards what this contender wrote or sent since the last call. */
      async output() {
        if (!existsSync(traceFile)) return (await fetch(`${sinkUrl}/report`)).json();
        const text = readFileSync(traceFile, "latin1");
        rmSync(traceFile);
        return { wireBytes: text.length, bytes: text.length, ...markers([text]) };
      },
    };
  }
  return { dir, spawn, stop: () => sink.disconnect() };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

export function printTable(title, rows) {
  const columns = Object.keys(rows[0]);
  const lines = [columns, columns.map(() => "---"), ...rows.map(Object.values)];
  console.log(`\n### ${title}\n\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}
