import type { CheckResult, TaskCheck } from "../analysis/check/types.js";
import { escapeLine, escapeText } from "../analysis/wording/escape.js";
import { REPORT_MARK } from "../analysis/wording/report-mark.js";
import { taskBlocks } from "./check-blocks.js";
import { toTerminal } from "./document/to-terminal.js";
import { redact } from "./redact.js";

/** A check as JUnit XML, with one test case for each task. */
export function toJunit({ tasks, mode }: CheckResult): string {
  const total = (element: string): number => tasks.filter((task) => elementOf(task) === element).length;
  const counts = `name="decision-tracer" tests="${tasks.length}" failures="${total("failure")}" errors="${total("error")}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    REPORT_MARK,
    `<testsuites ${counts}>`,
    `  <testsuite ${counts}>`,
    ...tasks.map((task) => testCase(task, mode)),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function testCase(task: TaskCheck, mode: CheckResult["mode"]): string {
  const element = elementOf(task);
  const open = `    <testcase classname="decision-tracer.${mode}" name="${xml(escapeLine(task.id))}"`;
  const text = xml(toTerminal(taskBlocks(task, mode)));
  if (text === "" && element === "system-out") return `${open}/>`;
  const message = escapeLine(task.problem?.text ?? `${task.passes} of ${task.repeat} runs passed.`);
  const attributes = element === "system-out" ? "" : ` type="${task.status}" message="${xml(message)}"`;
  return `${open}>\n      <${element}${attributes}>${text}</${element}>\n    </testcase>`;
}

function elementOf({ status }: TaskCheck): string {
  return status === "passed" || status === "updated" ? "system-out" : status === "error" ? "error" : "failure";
}

/** XML has no way to hold control characters, lone surrogates, U+FFFE or U+FFFF. */
function xml(text: string): string {
  return escapeText(redact(text))
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
