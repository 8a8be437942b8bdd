import type { VNode } from "preact";
import type { ChainDecision } from "../../../analysis/chain/types.js";
import { commandLine } from "../../../analysis/wording/shell.js";
import type { Entry } from "../library.js";
import { Copy } from "../parts/copy.js";

export function Commands({ entry: { file, trace_id }, step }: { entry: Entry; step: ChainDecision }): VNode {
  const finding = step.findings.at(-1);
  const pieces = finding?.causes.flatMap((cause) => cause.pieces) ?? [];
  const subject = [
    ...(file === null ? [] : [file.replace(/^-/, "./-")]),
    ...["--run", trace_id, "--step", step.step],
    ...(finding?.match ? ["--match", finding.match] : []),
  ];
  // whatif reads a text that starts with @ from a file, and a trace must not choose one.
  const drops =
    pieces.length > 0 ? pieces.map(({ text }) => text.replace(/\s+/g, " ").replace(/^[@ ]+/, "")) : ["TEXT"];
  const commands = [
    ["why", "Find the sentence that caused it", commandLine("why", ...subject)],
    [
      "whatif",
      pieces.length > 0
        ? "Ask again without the cause"
        : "Ask again without some of the context: put it in place of TEXT",
      commandLine("whatif", ...subject, ...drops.flatMap((text) => ["--drop", text])),
    ],
  ] as const;
  return (
    <section class="commands">
      <h3>Test this decision</h3>
      {commands.map(([name, purpose, text]) => (
        <div key={name}>
          <p class="muted">{purpose}</p>
          <div class="box command">
            <code class="grow">{text}</code>
            <Copy text={text} what={`the ${name} command`} />
          </div>
        </div>
      ))}
    </section>
  );
}
