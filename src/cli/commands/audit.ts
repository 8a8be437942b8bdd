import type { Command } from "commander";
import { explainRun } from "../../analysis/explain-run.js";
import { type AuditOptions, auditTraces } from "../../audit/audit-traces.js";
import { auditBlocks } from "../../report/audit-blocks.js";
import { formatAuditReport } from "../../report/audit-report.js";
import type { Run } from "../../trace/run.js";
import { addPublicKeyOption, addTraceOptions, examples } from "../options.js";
import { print } from "../output.js";
import { addMarkdownOption, type FormatOptions, printReport } from "../print-report.js";
import { problemPrinter, settingsOf, tracePaths } from "../traces.js";

const MAX_CHAINS = 10;

export function define(command: Command): void {
  addPublicKeyOption(addMarkdownOption(addTraceOptions(command, "all"))).option(
    "--digest <digest>",
    "check against the digest of an earlier audit",
  );
  examples(command, "audit", "audit --public-key signing-key.pub.pem", "audit --run 3f2a --markdown > report.md");
  command.action(async (traces: string[], options: AuditOptions & FormatOptions) => {
    const settings = settingsOf(command);
    const paths = tracePaths(traces, settings);
    const latest: Run[] = [];
    const onRun = (run: Run): unknown => latest.push(run) > MAX_CHAINS && latest.shift();
    const audit = await auditTraces(paths, { ...options, config: settings, onRun, onProblem: problemPrinter() });
    if (options.markdown) {
      const chains = await Promise.all(latest.map((run) => explainRun(run, { settings })));
      // Whole ids, since a later run may share the start that the user typed.
      const ids = options.run && audit.runs.map(({ trace_id }) => trace_id).join(",");
      await print(formatAuditReport(audit, chains, paths, ids));
    } else await printReport(audit, () => auditBlocks(audit), options);
    if (!audit.ok) process.exitCode = 1;
  });
}
