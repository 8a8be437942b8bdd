import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Entry, Library } from "../library.js";
import { useKeys } from "../parts/keys.js";
import { Rows } from "../parts/rows.js";
import { currentRoute, type Route, replaceRoute } from "../route.js";
import { runsHref } from "../runs/runs-view.js";
import { StepPanel } from "../step/step-panel.js";
import { ChainRow } from "./chain-row.js";
import { lineOf, useFolds } from "./folds.js";
import { RunHead } from "./run-head.js";
import { type ChainLine, storyOf } from "./story.js";
import { scaleOf, Timeline } from "./timeline.js";

export function RunView({ library, entry, route }: { library: Library; entry: Entry; route: Route }): VNode {
  const story = useMemo(() => storyOf(entry), [entry]);
  const { run, steps, lines, troubles } = story;
  const scale = useMemo(() => scaleOf(steps), [steps]);
  // Chosen once, so that a run that is still growing does not move away from its reader.
  const [opening] = useState(
    () =>
      troubles[0]?.step ??
      run.findings.at(-1)?.step ??
      steps.findLast(({ inside_step }) => inside_step === null)?.step ??
      1,
  );
  const selected = steps[Number(route.step ?? opening) - 1];
  const select = (step: number | null | undefined): void => {
    if (step) replaceRoute({ run: run.trace_id, step });
  };
  const now = (): number => Number(currentRoute().step ?? opening);
  const { shown, isFolded, setFolded } = useFolds(lines, selected?.step);
  const order = useMemo(() => numbersOf(shown), [shown]);
  const move = (by: number) => (): void => select(order[order.indexOf(now()) + by]);
  const fold = (step: number | undefined): void => {
    if (step === undefined) return;
    if (lineOf(lines, now())?.within.includes(step)) select(step);
    setFolded(step, true);
  };
  const foldNearest = (): void => {
    const line = lineOf(lines, now());
    fold(line?.inner.length && !isFolded(now()) ? now() : line?.within.at(-1));
  };
  const nextProblem = (): void => {
    const all = numbersOf(lines);
    select([...all.slice(all.indexOf(now()) + 1), ...all].find((step) => steps[step - 1]?.trouble));
  };
  useEffect(() => {
    if (document.activeElement?.closest(".chain"))
      document.querySelector<HTMLElement>(".step[aria-current]")?.focus({ preventScroll: true });
  }, [selected?.step]);
  useKeys({
    j: move(1),
    k: move(-1),
    ArrowDown: move(1),
    ArrowUp: move(-1),
    Home: () => select(order[0]),
    End: () => select(order.at(-1)),
    ArrowLeft: foldNearest,
    ArrowRight: () => lineOf(lines, now())?.inner.length && setFolded(now(), false),
    e: nextProblem,
    Escape: () => location.assign(runsHref()),
  });

  return (
    <div class="run fills">
      <RunHead library={library} story={story} />
      <div class="split">
        <section class="chain" aria-label="Decision chain">
          <Timeline steps={steps} scale={scale} selected={selected?.step} onSelect={select} />
          <Rows
            items={shown}
            printed={lines}
            height={46}
            label="Steps"
            current={shown.findIndex(({ step, told }) => step === selected && !told)}
            row={(line) => (
              <ChainRow
                line={line}
                runId={run.trace_id}
                scale={scale}
                selected={selected?.step}
                isFolded={line.inner.length > 0 && isFolded(line.step.step)}
                onFold={() => (isFolded(line.step.step) ? setFolded(line.step.step, false) : fold(line.step.step))}
              />
            )}
          />
          <p class="hints wide">
            <span>
              <kbd>↑</kbd> <kbd>↓</kbd> step
            </span>
            {lines.some(({ inner }) => inner.length > 0) && (
              <span>
                <kbd>←</kbd> <kbd>→</kbd> fold
              </span>
            )}
            <span>
              <kbd>e</kbd> next problem
            </span>
            <span>
              <kbd>Esc</kbd> all runs
            </span>
          </p>
        </section>
        {selected ? (
          <StepPanel key={selected.step} story={story} step={selected} route={route} />
        ) : (
          <p class="empty">{steps.length === 0 ? "No step was recorded." : `This run has no step ${route.step}.`}</p>
        )}
      </div>
    </div>
  );
}

function numbersOf(lines: ChainLine[]): number[] {
  return lines.flatMap(({ step, told }) => (told ? [] : step.step));
}
