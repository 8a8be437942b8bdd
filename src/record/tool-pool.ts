import type { ChatTool } from "../trace/chat.js";
import type { IdRange, StoredTool } from "../trace/events.js";
import { pushId } from "../trace/ranges.js";
import type { Privacy } from "./privacy.js";
import { same } from "./snapshot.js";

/** Stores each of a run's tool schemas once. */
export class ToolPool {
  readonly #privacy: Privacy;
  readonly #originals: (ChatTool | undefined)[] = [];

  constructor(privacy: Privacy) {
    this.#privacy = privacy;
  }

  store(tools: readonly ChatTool[]): (IdRange | StoredTool)[] {
    const stored: (IdRange | StoredTool)[] = [];
    let id = -1;
    for (const tool of tools) {
      // Tools come in the same order at every step.
      id = same(this.#originals[id + 1], tool) ? id + 1 : this.#find(tool);
      if (id >= 0) pushId(stored, id);
      else stored.push(this.add(tool));
    }
    return stored;
  }

  add(given: ChatTool): StoredTool {
    const { original, tool, altered } = this.#privacy.tool(given);
    return { id: this.#originals.push(original) - 1, tool, altered };
  }

  #find(tool: ChatTool): number {
    const name = tool.function?.name;
    return this.#originals.findIndex((original) => original?.function?.name === name && same(original, tool));
  }

  /** Forgets what has been stored, so that later requests store it anew, under new ids. */
  forget(): void {
    this.#originals.fill(undefined);
  }
}
