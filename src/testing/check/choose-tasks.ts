import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { nearest } from "../../errors/nearest.js";

/** The tasks with these ids, or all. A misspelt id is an error, since choosing nothing would pass. */
export function chooseTasks<Task extends { id: string }>(tasks: Task[], ids: string[] = []): Task[] {
  const known = tasks.map(({ id }) => id);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown === undefined) return ids.length > 0 ? tasks.filter(({ id }) => ids.includes(id)) : tasks;
  const fix = `Did you mean ${nearest(unknown, known)[0]}?`;
  throw new DecisionTracerError({ code: "bad_option", problem: `There is no task "${unknown}".`, fix });
}
