// The report that is handed to someone who was not there.
import { dirname, relative, resolve, sep } from "node:path";
import type { Audit } from "../analysis/audit/types.js";
import type { ChainDecision, ChainStep, ChainToolCall, DecisionChain } from "../analysis/chain/types.js";
import { placeText, rateText, testedText } from "../analysis/wording/finding-text.js";
import { commandLine } from "../analysis/wording/shell.js";
import { count, shortId } from "../analysis/wording/units.js";
import { checklistBlocks, verdictBlock } from "./audit-blocks.js";
import type { Block } from "./document/blocks.js";
import { toMarkdown } from "./document/to-markdown.js";
import { modelText, totalsText } from "./story/format-chain.js";
import { callText, evidenceTexts } from "./story/steps.js";

const MAX_FINDINGS = 100;
const KINDS =
  "Each reason has a kind. Stated: the model said so, which does not prove it. Observed: read from the trace. Tested: confirmed by asking the model again without that text. Tested reasons are kept beside the trace, and no signature covers them.";

/** In Markdown: the checklist, each chain that is given, and how to verify it. `traces` are the files handed over. */
export function formatAuditReport(audit: Audit, chains: DecisionChain[], traces: string[], run?: string): string {
  const rest = audit.runs.length - chains.length;
  const files = handedOver(traces);
  const key = audit.key_id === null ? [] : ["--public-key", "signing-key.pub.pem"];
  return toMarkdown([
    { heading: "Audit report", level: 1 },
    verdictBlock(audit),
    { heading: "Checklist" },
    ...checklistBlocks(audit, MAX_FINDINGS),
    ...(chains.length > 0 ? [{ heading: "Decisions" }, { text: KINDS }] : []),
    ...chains.flatMap(chainBlocks),
    ...(rest > 0
      ? [{ text: `The decisions of ${count(rest, "more run")} are not shown. For one of them, add --run and its id.` }]
      : []),
    { heading: "How to verify this" },
    {
      text: "This report is a summary, and the trace is the evidence. With decision-tracer, and the trace under the name below, run this. It needs no network:",
    },
    { code: commandLine("audit", ...files, ...(run ? ["--run", run] : []), ...key, "--digest", audit.digest) },
    {
      items: [
        "It must show the same findings, given the same [audit] settings and findings file. An edited, dropped, repeated or moved line fails intact, and so does a file cut off since the digest was made.",
        audit.key_id === null
          ? "No signature was checked. Without one, whoever can write the file can also write a new hash chain, and only a digest that you already held would show it."
          : `Get the public key from its owner, not from this report or the trace. Its id must be ${audit.key_id}.`,
        "A trace shows what was recorded. It cannot show a run that was never traced, or what the holder of the signing key chose to write.",
      ],
    },
  ]);
}

/** Paths from the working folder or, so that no home folder is named, from the nearest folder that holds them all. */
function handedOver(traces: string[]): string[] {
  const paths = traces.map((path) => resolve(path));
  const holdsAll = (folder: string): boolean => paths.every((path) => relative(folder, path).split(sep)[0] !== "..");
  let base = holdsAll(process.cwd()) ? process.cwd() : dirname(paths[0] ?? ".");
  while (!holdsAll(base)) base = dirname(base);
  return paths.map((path) => relative(base, path) || ".");
}

function chainBlocks(chain: DecisionChain): Block[] {
  const { trace_id, task, started_at, final_output, error, notes, harness } = chain;
  return [
    { heading: `Run ${shortId(trace_id)}`, level: 3 },
    {
      items: [
        `Task: ${task ?? "unknown"}`,
        `Answer: ${final_output ?? "none"}`,
        `Model: ${modelText(chain)}`,
        `Started: ${started_at === null ? "unknown" : new Date(started_at * 1000).toISOString()}`,
        `Status: ${totalsText(chain)}`,
        ...(error ? [`Error: ${error.message}`] : []),
        `Id: ${trace_id}${harness.git_commit ? `, at commit ${harness.git_commit}` : ""}`,
        ...notes.map(({ text }) => `Note: ${text}`),
      ],
    },
    {
      columns: [{ title: "Step", align: "right" }, { title: "What happened" }, { title: "Why" }],
      rows: chain.steps.map(rowOf),
    },
  ];
}

function rowOf(step: ChainStep): string[] {
  const number = step.parent_step === null ? String(step.step) : `${step.step} (under ${step.parent_step})`;
  return step.type === "llm_decision"
    ? [number, decided(step), reasons(step)]
    : [number, done(step), evidenceTexts(step.evidence).join("; ")];
}

function decided({ error, tool_calls, said }: ChainDecision): string {
  if (error) return `The model call failed: ${error.message}`;
  return tool_calls.length > 0 ? `Decided to call ${tool_calls.map(callText).join(", ")}` : `Replied: ${said}`;
}

function done({ tool, rejected, error, paused, finished, output_summary }: ChainToolCall): string {
  if (error) return `${tool} ${rejected ? "was refused" : "failed"}: ${output_summary || error.message}`;
  return `${tool} ${paused ? "paused for input" : finished ? `returned: ${output_summary}` : "has no recorded end"}`;
}

function reasons({ findings, reasoning_trace, model }: ChainDecision): string {
  const tested = findings.flatMap((finding) =>
    finding.causes.map(
      (cause) =>
        `(${testedText(finding, model)}) ${cause.pieces.map((piece) => `"${piece.text}" in ${placeText(piece)}`).join(" and ")}: with it ${rateText(cause.with)}, without it ${rateText(cause.without)}.`,
    ),
  );
  return [...tested, ...(reasoning_trace ? [`(stated) ${reasoning_trace}`] : [])].join(" ") || "No reason is known.";
}
