import type { TaskComparison } from "./types.js";

/** The ids of two runs that part at the task's first divergence, or else in their answers; of two models if possible. */
export function divergentPair({
  runs,
  first_divergence,
  alignment,
  differences,
}: TaskComparison): [string, string] | null {
  const otherAnswers = differences.flatMap(({ kind, run }) => (kind === "answer" ? run : []));
  const [first = [], ...rest] = first_divergence?.branches.map((branch) => branch.runs) ?? [
    alignment?.runs.slice(0, 1),
    otherAnswers,
  ];
  const others = rest.flatMap((places) => places ?? []).flatMap((place) => runs[place] ?? []);
  const a = runs[first[0] ?? -1];
  const b = others.find(({ model }) => model !== a?.model) ?? others[0];
  return a && b ? [a.trace_id, b.trace_id] : null;
}
