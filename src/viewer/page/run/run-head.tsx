// What a reader wants first: the task, the answer, and the first thing that went wrong.

import type { ComponentChildren, VNode } from "preact";
import { textOf } from "../../../analysis/chain/excerpt.js";
import { answerOf } from "../../../analysis/chain/reasoning.js";
import { escapeLine } from "../../../analysis/wording/escape.js";
import { count, dateTime, duration, shortId } from "../../../analysis/wording/units.js";
import type { Library } from "../library.js";
import { Basis, Model, Outcome } from "../parts/badges.js";
import { Brief } from "../parts/brief.js";
import { spentOf } from "../parts/figures.js";
import { Icon } from "../parts/icon.js";
import { href } from "../route.js";
import { type Story, titleOf } from "./story.js";

export function RunHead({ library, story }: { library: Library; story: Story }): VNode {
  const { entry, run } = story;
  const { tokens, cost } = spentOf(entry);
  const facts = [
    count(entry.total_steps, "step"),
    entry.total_latency_ms === null ? "time unknown" : duration(entry.total_latency_ms),
    tokens ? `${tokens} tokens` : "tokens unknown",
    cost ?? "cost unknown",
    run.started_at !== null && dateTime(run.started_at),
  ];
  const runLink = (id: string, step?: number): ComponentChildren =>
    library.entries.has(id) ? <a href={href({ run: id, step })}>run {shortId(id)}</a> : `run ${shortId(id)}`;
  const notes = [
    ...run.notes.map(({ text }) => text),
    run.excluded.length > 0 && `Left out by the privacy settings: ${run.excluded.join(", ").replaceAll("_", " ")}.`,
    run.replay_of && [
      "Replays ",
      runLink(run.replay_of.trace_id, run.replay_of.step),
      `, live from its step ${run.replay_of.step}.`,
    ],
    run.resume && ["Resumes ", run.resumes ? runLink(run.resumes) : "a paused run that is not in these traces", "."],
    ...run.interrupts.map((value) => `Paused to ask: ${escapeLine(textOf(value))}`),
  ].filter(Boolean);
  const tested = run.findings.findLast(({ causes }) => causes.length > 0);

  return (
    <div class="run-head reads">
      <div class="facts">
        <h1>
          Run <code>{shortId(run.trace_id)}</code>
        </h1>
        <Outcome of={entry} />
        <Model of={entry} />
        <span class="muted grow">{facts.filter(Boolean).join(" · ")}</span>
        {entry.task.runs.length > 1 && (
          <a class="button" href={href({ view: "compare", task: run.trace_id })}>
            Compare {count(entry.task.runs.length, "run")}
          </a>
        )}
        <a class="button" href={href({ view: "audit", run: run.trace_id })}>
          Audit this run
        </a>
      </div>
      <div class="cards">
        <section class="card">
          <h2>Task</h2>
          {run.task === null ? <p class="faint">Unknown</p> : <Brief text={run.task} />}
        </section>
        <section class="card">
          <h2>Answer</h2>
          {run.final_output ? (
            <Brief text={answerOf(run) ?? ""} />
          ) : (
            <p class="faint">{run.status === "unfinished" ? "None yet: no end was recorded." : "None"}</p>
          )}
        </section>
        {tested && (
          <section class="card tested">
            <h2>
              Why <Basis kind="tested" />{" "}
              <a href={href({ run: run.trace_id, step: tested.step })}>Step {tested.step}</a>
            </h2>
            <Brief text={tested.causes.map(({ text }) => text).join("\n")} />
          </section>
        )}
        <FirstTrouble story={story} />
      </div>
      {notes.map((note, index) => (
        <p key={index} class="notice warn">
          {note}
        </p>
      ))}
    </div>
  );
}

function FirstTrouble({ story: { run, entry, steps, troubles } }: { story: Story }): VNode {
  const [first] = troubles;
  if (!first) {
    return (
      <section class="card slim">
        <h2>First problem</h2>
        <p class="muted">
          {run.status === "step_limit" ? "It hit its step limit." : "No step failed."}
          {entry.passed === false && ` Its reward is ${run.reward}, so it did not pass.`}
        </p>
      </section>
    );
  }
  const step = steps[(first.step ?? 0) - 1];
  return (
    <section class={`card ${first.tone}`}>
      <h2>
        <Icon name="warn" /> First problem{troubles.length > 1 && ` of ${count(troubles.length)}`}
        {step && (
          <a class="clip" href={href({ run: run.trace_id, step: step.step })}>
            Step {step.step} · {escapeLine(titleOf(step))}
          </a>
        )}
      </h2>
      <Brief text={first.text} />
      {!step && run.error?.fix && <p class="muted">{run.error.fix}</p>}
      {step && run.error && run.error.message !== step.error?.message && (
        <Brief text={`The run stopped: ${run.error.message}`} />
      )}
    </section>
  );
}
