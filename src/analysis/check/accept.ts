import { distinctPaths, pathKey } from "./baseline.js";
import { harnessChanges } from "./changes.js";
import type { Baseline } from "./types.js";

/**
 * The baseline after today's runs are accepted: `old` itself where nothing is new. A new path replaces the accepted
 * ones unless `add` is set. Otherwise those that did not come up today stay, since a few runs show only some.
 */
export function accept(old: Baseline | null, today: [Baseline, ...Baseline[]], add = false): Baseline {
  const seen = today.flatMap(({ paths }) => paths);
  const known = new Set(old?.paths.map(pathKey));
  const isKnown = seen.every((path) => known.has(pathKey(path)));
  if (old && isKnown && old.id === today[0].id && harnessChanges(old, today[0]).length === 0) return old;
  return { ...today[0], paths: distinctPaths([...(old && (isKnown || add) ? old.paths : []), ...seen]) };
}
