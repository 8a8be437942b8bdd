import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { turnsOf } from "../../../analysis/compare/turns.js";
import type { TaskComparison } from "../../../analysis/compare/types.js";
import { count, shortId } from "../../../analysis/wording/units.js";
import type { Library } from "../library.js";
import { Model, Outcome, outcomeOf } from "../parts/badges.js";
import { Icon } from "../parts/icon.js";
import { useSome } from "../parts/some.js";
import { href, type Route, replaceRoute } from "../route.js";
import { TaskName } from "../runs/run-line.js";
import { ModelsTable } from "./models-table.js";
import { PathGraph, Swatch } from "./path-graph.js";
import { SideBySide } from "./side-by-side.js";

export function CompareView({ library, route }: { library: Library; route: Route }): VNode {
  const { tasks } = library.comparison;
  const repeated = tasks.filter(({ runs }) => runs.length > 1);
  const [shown, more] = useSome(repeated, 100);
  const asked = library.entries.get(route.task ?? "")?.task;
  const task = asked ?? (repeated.length === 1 ? repeated[0] : undefined);
  return (
    <div class="page">
      {task && repeated.length > 1 && (
        <p>
          <a href={href({ view: "compare" })}>← All models and tasks</a>
        </p>
      )}
      {task && <TaskView library={library} task={task} route={route} />}
      {!task && <h1>Compare</h1>}
      {(!task || repeated.length <= 1) && (
        <>
          <h2>Models, over all runs</h2>
          <ModelsTable library={library} />
        </>
      )}
      {!task && <h2>Tasks that were run more than once</h2>}
      {repeated.length === 0 && (
        <p class="muted">None. Run a task again, or on another model, to see where the runs part.</p>
      )}
      {!task && shown.length > 0 && (
        <div class="list">
          {shown.map((each, index) => (
            <TaskLine key={index} task={each} />
          ))}
        </div>
      )}
      {!task && more}
    </div>
  );
}

function TaskLine({ task }: { task: TaskComparison }): VNode {
  const parting = task.first_divergence;
  const compared = task.paths.reduce((sum, path) => sum + path.count, 0);
  return (
    <a class="run-line" href={href({ view: "compare", task: task.runs[0]?.trace_id })}>
      <span class="clip grow">
        <TaskName task={task} />
      </span>
      <span class="outcomes">
        {task.runs.slice(0, 8).map((run) => {
          const [label, tone] = outcomeOf(run);
          return (
            <span key={run.trace_id} class={tone} role="img" aria-label={label} title={`${run.model}: ${label}`}>
              <Icon name={tone} />
            </span>
          );
        })}
        {task.runs.length > 8 && `+${task.runs.length - 8}`}
      </span>
      <span class="c-time muted">{count(task.distinct_paths, "path")}</span>
      <span class="c-started muted">
        {parting ? `part at turn ${parting.turn}` : compared > 1 ? "same calls" : "not compared"}
      </span>
    </a>
  );
}

function TaskView({ library, task, route }: { library: Library; task: TaskComparison; route: Route }): VNode {
  const models = library.comparison.models.map(({ model }) => model);
  const walks = useMemo(
    () =>
      task.runs
        .flatMap(({ trace_id }) => library.entries.get(trace_id) ?? [])
        .map((run) => ({ run, turns: turnsOf(run.open()) })),
    [task],
  );
  const places = route.columns?.split("-").map(Number) ?? task.alignment?.runs ?? [0, 1];
  const columns = useMemo(() => walks.filter((_, place) => places.includes(place)), [walks, places.join()]);
  const whole = useMemo(() => {
    const withPath = new Set(task.paths.flatMap(({ runs }) => runs.map((place) => task.runs[place]?.trace_id)));
    return walks.filter(({ run }) => withPath.has(run.trace_id));
  }, [walks]);
  const graph = useMemo(() => <PathGraph walks={whole} models={models} />, [whole]);
  const [choices, more] = useSome(walks, 24);
  const toggle = (place: number): void => {
    const next = places.includes(place) ? places.filter((other) => other !== place) : [...places, place];
    if (next.length > 0) replaceRoute({ ...route, columns: next.join("-") });
  };
  const parting = task.first_divergence;
  return (
    <>
      <h1>
        <TaskName task={task} />
      </h1>
      <p class="muted">
        {count(task.runs.length, "run")} took {count(task.distinct_paths, "path")}.{" "}
        {parting &&
          `They first part at turn ${parting.turn}, in ${parting.kind === "tools" ? "the tools they call" : "the arguments they give"}.`}
        {whole.length < walks.length &&
          ` ${count(walks.length - whole.length, "run")} failed, did not end or went unseen, which is no path.`}
      </p>
      <div class="facts heading">
        <h2>Paths</h2>
        <span class="faint grow">Line widths and numbers count runs</span>
        {task.models.map(({ model }) => (
          <span key={model} class="facts tight muted">
            <Swatch index={models.indexOf(model)} />
            <Model of={library.comparison.models[models.indexOf(model)] ?? { model, scripted: false }} />
          </span>
        ))}
      </div>
      {whole.length > 0 && graph}
      <h2>Side by side</h2>
      {walks.length > 2 && (
        <div class="chips">
          {choices.map(({ run }, place) => (
            <label key={run.trace_id} class="chip">
              <input type="checkbox" checked={places.includes(place)} onChange={() => toggle(place)} />
              <Swatch index={models.indexOf(run.model)} /> {shortId(run.trace_id)} <Outcome of={run} />
            </label>
          ))}
          {more}
        </div>
      )}
      <SideBySide walks={columns} models={models} />
    </>
  );
}
