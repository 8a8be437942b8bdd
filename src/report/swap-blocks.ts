import { rateText, spentText } from "../analysis/wording/finding-text.js";
import { commandLine } from "../analysis/wording/shell.js";
import { shortId } from "../analysis/wording/units.js";
import type { SwapResult } from "../experiment/swap.js";
import type { Block } from "./document/blocks.js";

const VERDICTS: Record<SwapResult["verdict"], string> = {
  model: "(tested) The difference follows the model: given the same context, they decide differently.",
  context:
    "(tested) The difference follows the context: the prompt, the tools or what was read decide it, not the model.",
  both: "(tested) The difference follows both the model and the context.",
  chance:
    "(tested) The difference looks like chance: the same model in the same context does both. A small effect would need more --samples.",
  inconclusive: "Inconclusive: the difference did not come back, or the experiment was stopped.",
};

/** `args` are the arguments with which the suggested command finds the run and the settings. */
export function swapBlocks(result: SwapResult, args: string[] = []): Block[] {
  const { sides, cells, verdict, error } = result;
  const [first] = sides;
  const isShared = cells.every(({ context }) => context === 0);
  const contextText = (index: number): string =>
    isShared ? "the same in both runs" : `run ${shortId(sides[index]?.trace_id ?? "")}`;
  return [
    { heading: `Model or harness?${result.scripted ? " (scripted models)" : ""}` },
    {
      items: sides.map(
        ({ trace_id, step, model, action }) => `At step ${step} of run ${shortId(trace_id)}, ${model} ${action}`,
      ),
    },
    {
      columns: [
        { title: "Model", min: 12 },
        { title: "Context", min: 12 },
        { title: "Did as the first run", min: 12 },
      ],
      rows: cells.map(({ model, context, rate }) => [model, contextText(context), rateText(rate)]),
    },
    { text: VERDICTS[verdict], tone: verdict === "inconclusive" ? "warning" : "good" },
    ...(error ? [{ text: `${error.message} ${error.fix ?? ""}`, tone: "bad" as const }] : []),
    { text: `${spentText(result)}. To find the sentence behind the first run's choice:` },
    { code: commandLine("why", ...args, "--run", shortId(first.trace_id), "--step", first.step) },
  ];
}
