// The paths that runs took, as a tree: runs share a branch for as long as they call the same tools.

import { type Turn, toolsKey } from "../../../analysis/compare/turns.js";
import { groupBy } from "../../../analysis/group-by.js";

export interface Walk<Run> {
  run: Run;
  turns: Turn[];
}

export interface PathNode<Run> {
  /** The turn that it stands for, from 0, and how many like it follow one another. */
  turn: number;
  times: number;
  /** Empty where the runs end. */
  tools: string[];
  walks: [Walk<Run>, ...Walk<Run>[]];
  /** Turns that the runs share after this one and that are not drawn. */
  skipped: number;
  column: number;
  row: number;
  parent: PathNode<Run> | null;
}

/** A stretch without a fork is cut after this many nodes. */
const MAX_STRETCH = 6;

/** The commonest branch goes straight down, and each other one takes a new column. */
export function pathTree<Run>(all: Walk<Run>[]): PathNode<Run>[] {
  const nodes: PathNode<Run>[] = [];
  let column = 0;
  const keyAt = (walk: Walk<Run>, turn: number): string => toolsKey(walk.turns[turn] ?? { calls: [] });
  function grow(walks: Walk<Run>[], turn: number, parent: PathNode<Run> | null, stretch: number): void {
    const groups = groupBy(walks, (walk) => keyAt(walk, turn)).sort((a, b) => b.length - a.length);
    for (const [index, group] of groups.entries()) {
      if (index > 0) column++;
      const [first] = group;
      const tools = first.turns[turn]?.calls.map(({ tool }) => tool) ?? [];
      const allDo = (at: number, key: string): boolean =>
        Boolean(first.turns[at]?.calls.length) && group.every((walk) => keyAt(walk, at) === key);
      const length = groups.length > 1 ? 1 : stretch + 1;
      let [times, skipped] = [1, 0];
      while (allDo(turn + times, keyAt(first, turn))) times++;
      while (length >= MAX_STRETCH && allDo(turn + times + skipped, keyAt(first, turn + times + skipped))) skipped++;
      const node = { turn, times, tools, walks: group, skipped, column, row: (parent?.row ?? -1) + 1, parent };
      nodes.push(node);
      if (tools.length > 0) grow(group, turn + times + skipped, node, length);
    }
  }
  grow(all, 0, null, 0);
  return nodes;
}
