import { useMemo, useState } from "preact/hooks";
import type { ChainLine } from "./story.js";

interface Folds {
  shown: ChainLine[];
  isFolded(step: number): boolean;
  setFolded(step: number, isFolded: boolean): void;
}

/** Which tools hide the steps inside them. Those around the selected step are open, so that every link shows its step. */
export function useFolds(lines: ChainLine[], selected: number | undefined): Folds {
  const [folded, change] = useState<number[]>([]);
  const around = lineOf(lines, selected)?.within;
  const isFolded = (step: number): boolean => folded.includes(step) && !around?.includes(step);
  return {
    shown: useMemo(() => lines.filter(({ within }) => !within.some(isFolded)), [lines, folded, around]),
    isFolded,
    setFolded: (step, is) => change((all) => [...all.filter((other) => other !== step), ...(is ? [step] : [])]),
  };
}

export function lineOf(lines: ChainLine[], number: number | undefined): ChainLine | undefined {
  return lines.find(({ step, told }) => step.step === number && !told);
}
