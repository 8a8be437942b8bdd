// A run explained for the page, when it is opened.
import { hasFailed } from "../../../analysis/audit/items/tool-failure.js";
import { stepExplainer } from "../../../analysis/chain/chain-steps.js";
import type { ChainStep } from "../../../analysis/chain/types.js";
import { type Addition, additionsOf } from "../../../analysis/context/growing-prompts.js";
import { groupBy } from "../../../analysis/group-by.js";
import type { Run, Step } from "../../../trace/run.js";
import type { Entry } from "../library.js";

export type StoryStep = ChainStep & { trouble: Trouble | null };

export interface Story {
  entry: Entry;
  run: Run;
  steps: StoryStep[];
  additions: (Addition | undefined)[];
  /** Steps in reading order: those inside a tool follow it, however they were interleaved in time. */
  lines: ChainLine[];
  troubles: Trouble[];
}

export interface ChainLine {
  step: StoryStep;
  /** The tool steps that it runs inside, outermost first. */
  within: number[];
  /** The steps that run inside it, at any depth. */
  inner: StoryStep[];
  /** Set for a line that stands for what the agent was told before this decision. */
  told?: { title: string; excerpt: string };
}

interface Trouble {
  step: number | null;
  tone: "bad" | "warn";
  label: string;
  text: string;
}

export function storyOf(entry: Entry): Story {
  const run = entry.open();
  const explain = stepExplainer(run, () => null);
  const steps = run.steps.map((recorded): StoryStep => {
    const step = explain(recorded);
    const cost = step.type === "llm_decision" && { cost_usd: entry.costs[step.step - 1] ?? null };
    return { ...step, ...cost, trouble: troubleOf(step, recorded) };
  });
  // A tool starts before the subagent inside it, and fails after it.
  const endOf = ({ started_at, latency_ms }: ChainStep): number => (started_at ?? 0) * 1000 + (latency_ms ?? 0);
  const troubles = steps.toSorted((a, b) => endOf(a) - endOf(b)).flatMap(({ trouble }) => trouble ?? []);
  const isOwnError = !steps.some(({ error }) => error?.message === run.error?.message);
  if (run.error && isOwnError) troubles.push({ step: null, tone: "bad", label: "stopped", text: run.error.message });
  return { entry, run, steps, additions: additionsOf(run), lines: linesOf(steps), troubles };
}

function troubleOf(step: ChainStep, recorded: Step): Trouble | null {
  const found = (tone: Trouble["tone"], label: string, text: string): Trouble => ({
    step: step.step,
    tone,
    label,
    text,
  });
  const isTool = step.type === "tool_call";
  const invented = isTool ? step.evidence.find(({ made_up }) => made_up) : undefined;
  const invention =
    invented && `${invented.argument} = ${JSON.stringify(invented.value)} stood nowhere in the context.`;
  if (step.error || (recorded.type === "tool_call" && hasFailed(recorded))) {
    const text = [(step.error?.message ?? step.output_summary).replace(/^Error: /, ""), invention]
      .filter(Boolean)
      .join("\n");
    return found("bad", isTool && step.rejected ? "refused" : "failed", text);
  }
  if (invention) return found("warn", `made-up ${invented.made_up}`, invention);
  if (isTool) return null;
  if (step.finish_reason === "length") return found("warn", "cut off", "The token limit cut the reply off.");
  const isMalformed = step.tool_calls.some(({ malformed }) => malformed);
  return isMalformed ? found("warn", "malformed", "A call's arguments are not valid JSON, so it never ran.") : null;
}

export function titleOf(step: ChainStep): string {
  if (step.type === "tool_call") return step.tool;
  if (step.tool_calls.length > 0) return `Chose ${[...new Set(step.tool_calls.map(({ tool }) => tool))].join(", ")}`;
  if (step.error) return "Model call";
  if (!step.finished) return "Deciding";
  return step.said ? "Replied" : "Gave an empty reply";
}

function linesOf(steps: StoryStep[]): ChainLine[] {
  const parentOf = ({ inside_step, step }: ChainStep): number => (inside_step && inside_step < step ? inside_step : 0);
  const children = new Map(groupBy(steps, parentOf).map((group) => [parentOf(group[0]), group]));
  const under = (within: number[]): ChainLine[] =>
    (children.get(within.at(-1) ?? 0) ?? []).flatMap((step) => {
      const below = children.has(step.step) ? under([...within, step.step]) : [];
      const told = (step.type === "llm_decision" ? (step.new_input ?? []) : [])
        .filter(({ kind }) => kind === "user" || kind === "task")
        .map(({ kind, excerpt }) => ({
          step,
          within,
          inner: [],
          told: { title: kind === "task" ? "Task" : "User", excerpt },
        }));
      return [...told, { step, within, inner: below.flatMap((line) => (line.told ? [] : line.step)) }, ...below];
    });
  return under([]);
}
