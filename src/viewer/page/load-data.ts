import { type ViewChanges, withChanges } from "../data/changes.js";
import type { ViewData } from "../data/types.js";

interface Update {
  isLive: boolean;
  /** Absent where nothing has changed, and null before the first run. */
  data?: ViewData | null;
  problem?: unknown;
}

const POLL_MS = 700;
const RETRY_MS = 3000;

/** Takes the data from the file itself or, again and again, from the server. */
export async function loadData(onUpdate: (update: Update) => void): Promise<void> {
  const embedded = document.getElementById("data")?.textContent;
  if (typeof embedded !== "string") return follow(onUpdate);
  try {
    const text = atob(embedded);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    onUpdate({ isLive: false, data: await inflate<ViewData>(new Blob([bytes])) });
  } catch {
    onUpdate({ isLive: false, problem: "This report is damaged, or the browser is too old to unpack it." });
  }
}

async function follow(onUpdate: (update: Update) => void): Promise<never> {
  let version = "";
  let data: ViewData | null = null;
  let hasFailed = false;
  for (;;) {
    try {
      const response = await fetch("data", { headers: { "x-version": version } }).catch(() => {
        throw new Error("decision-tracer view has stopped.");
      });
      if (!response.ok) throw new Error(await response.text());
      if (response.status === 200) {
        const changes = await inflate<ViewChanges | null>(await response.blob());
        data = changes && withChanges(data, changes);
        version = response.headers.get("x-version") ?? "";
        onUpdate({ isLive: true, data });
      } else if (hasFailed) onUpdate({ isLive: true });
      hasFailed = false;
    } catch (problem) {
      hasFailed = true;
      onUpdate({ isLive: true, problem });
    }
    await new Promise((resolve) => setTimeout(resolve, hasFailed ? RETRY_MS : POLL_MS));
    // The server reads only when asked, so a page that nobody sees costs nothing.
    while (document.hidden)
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

function inflate<Data>(blob: Blob): Promise<Data> {
  return new Response(blob.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
