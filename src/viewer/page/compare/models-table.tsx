import type { VNode } from "preact";
import type { ModelComparison } from "../../../analysis/compare/types.js";
import { count, dollars, duration, known, percent } from "../../../analysis/wording/units.js";
import type { Library } from "../library.js";
import { Model } from "../parts/badges.js";
import { Figure } from "../parts/figures.js";
import { Swatch } from "./path-graph.js";

const COLUMNS: Record<string, (model: ModelComparison & { failed_steps: number }) => string | null> = {
  Runs: ({ runs }) => count(runs),
  Passed: ({ pass_hat_k: [once] }) => known(once ?? null, percent),
  "Every repeat passed": ({ pass_hat_k: all }) =>
    all.length > 1 ? `${percent(all.at(-1) ?? 0)} (k = ${all.length})` : null,
  "Tasks with one path": ({ steady_tasks: rate }) => rate && `${rate.hits} of ${rate.samples}`,
  "Run errors": ({ errors }) => count(errors),
  "Failed steps": ({ failed_steps }) => count(failed_steps),
  "Mean steps": ({ mean_steps }) => known(mean_steps, (steps) => steps.toFixed(1)),
  "Median time": ({ median_latency_ms }) => known(median_latency_ms, duration),
  "Mean tokens": ({ mean_tokens }) => known(mean_tokens, (tokens) => count(Math.round(tokens))),
  "Mean cost": ({ mean_cost_usd }) => known(mean_cost_usd, dollars),
};

export function ModelsTable({ library: { comparison, entries } }: { library: Library }): VNode {
  const models = comparison.models.map((each) => ({
    ...each,
    failed_steps: [...entries.values()].reduce(
      (sum, run) => sum + (run.model === each.model ? run.failed_steps : 0),
      0,
    ),
  }));
  const columns = Object.entries(COLUMNS).filter(([, cell]) => models.some((model) => cell(model) !== null));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="scrolls" tabIndex={0} aria-label="Models">
      <table class="figures">
        <thead>
          <tr>
            <th scope="col">Model</th>
            {columns.map(([title]) => (
              <th key={title} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {models.map((model, index) => (
            <tr key={model.model}>
              <th scope="row">
                <span class="facts tight">
                  <Swatch index={index} />
                  <Model of={model} />
                </span>
              </th>
              {columns.map(([title, cell]) => (
                <td key={title}>
                  <Figure text={cell(model)} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
