import { readableJson } from "./baseline-text.js";
import type { Baseline, Change } from "./types.js";

/** Everything but the paths by which two baselines differ. */
export function harnessChanges(before: Baseline, after: Baseline): Change[] {
  const changes: Change[] = [];
  const compare = (kind: string, name: string | null, was?: string | null, is?: string | null): void => {
    if ((was ?? null) !== (is ?? null)) changes.push({ kind, name, before: was ?? null, after: is ?? null });
  };
  const json = (value: unknown): string | null => (value === undefined ? null : readableJson(value));
  const [old, now] = [before.harness, after.harness];
  compare("task", null, before.task.join("\n"), after.task.join("\n"));
  compare("model", null, old.model, now.model);
  compare("system_prompt", null, old.system_prompt?.join("\n"), now.system_prompt?.join("\n"));

  const [oldNames, newNames] = [old.tools.map(({ name }) => name), now.tools.map(({ name }) => name)];
  for (const name of new Set([...oldNames, ...newNames])) {
    const [was, is] = [old.tools[oldNames.indexOf(name)], now.tools[newNames.indexOf(name)]];
    compare(was && is ? "tool_description" : "tool", name, was?.description.join("\n"), is?.description.join("\n"));
    if (was && is) compare("tool_parameters", name, json(was.parameters), json(is.parameters));
  }
  const shared = (names: string[], others: string[]): string =>
    names.filter((name) => others.includes(name)).join(", ");
  compare("tool_order", null, shared(oldNames, newNames), shared(newNames, oldNames));

  for (const name of Object.keys({ ...old.settings, ...now.settings }))
    compare("setting", name, json(old.settings[name]), json(now.settings[name]));
  return changes;
}
