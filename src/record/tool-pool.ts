import type { ChatTool } from "../trace/chat.js";
import type { IdRange, StoredTool } from "../trace/events.js";
import { pushId } from "../trace/ranges.js";
import type { Privacy } from "./privacy.js";
import { same, snapshot } from "./snapshot.js";

/** Stores each of a run's tool schemas once. */
export class ToolPool {
  readonly #privacy: Privacy;
  readonly #originals: (ChatTool | undefined)[] = [];

  constructor(privacy: Privacy) {
    this.#privacy = privacy;
  }

  store(tools: readonly ChatTool[]): (IdRange | StoredTool)[] {
    const stored: (IdRange | StoredTool)[] = [];
    for (const tool of tools) {
      const name = tool.function?.name;
      const id = this.#originals.findIndex((original) => original?.function?.name === name && same(original, tool));
      if (id >= 0) pushId(stored, id);
      else stored.push(this.add(tool));
    }
    return stored;
  }

  add(tool: ChatTool): StoredTool {
    const id = this.#originals.push(snapshot(tool)) - 1;
    return { id, tool: this.#privacy.tool(tool), altered: this.#privacy.takeMarks() };
  }

  /** Forgets what has been stored, so that later requests store it anew, under new ids. */
  forget(): void {
    this.#originals.fill(undefined);
  }
}
