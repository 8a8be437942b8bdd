import { distance } from "fastest-levenshtein";

/** The `count` names most like `name`, best first, for a "did you mean". */
export function nearest(name: string, names: readonly string[], count = 1): string[] {
  const wanted = name.toLowerCase();
  return names
    .map((other) => ({ other, cost: distance(wanted, other.toLowerCase()) }))
    .sort((a, b) => a.cost - b.cost)
    .slice(0, count)
    .map(({ other }) => other);
}
