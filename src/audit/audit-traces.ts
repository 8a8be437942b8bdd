import { checkRun } from "../analysis/audit/check-run.js";
import { reproducibility } from "../analysis/audit/items/reproducible.js";
import { type RunOutcomes, tallyAudit } from "../analysis/audit/tally.js";
import type { Audit, AuditFinding, Outcome } from "../analysis/audit/types.js";
import { groupBy } from "../analysis/group-by.js";
import { redactRun } from "../analysis/redact-run.js";
import { indexRuns } from "../read/index-runs.js";
import { problemSink } from "../read/problems.js";
import { type ReadOptions, runsIn } from "../read/read-runs.js";
import { readPublicKey } from "../settings/keys.js";
import { loadSettings } from "../settings/load-settings.js";
import type { SettingsOptions } from "../settings/settings.js";
import type { Run } from "../trace/run.js";
import { type ChainOutcomes, NO_KEY } from "./chain-verifier.js";
import { scanFiles } from "./scan-files.js";

export interface AuditOptions extends SettingsOptions, ReadOptions {
  /** The key that runs must be signed by: a PEM file's path, or its text. Default: the settings' `public_key_file`. */
  publicKey?: string;
  /** The digest from an earlier audit, to show that nothing it covered has been cut off or changed since. */
  digest?: string;
  /** Is given each run as it is read. */
  onRun?: (run: Run) => void;
}

/** Runs the trust checklist over every byte of the traces. It calls no model. */
export async function auditTraces(paths: string | string[], options: AuditOptions = {}): Promise<Audit> {
  const { audit: settings } = loadSettings(options);
  const keySource = options.publicKey ?? settings.public_key_file;
  const key = keySource === undefined ? null : readPublicKey(keySource);
  const { report, flush } = problemSink(options.onProblem);
  const unread: AuditFinding[] = [];
  const onProblem: typeof report = (problem) => {
    unread.push({ trace_id: null, file: problem.file, line: problem.line, text: problem.message });
    report(problem);
  };

  const index = await indexRuns([paths].flat(), onProblem);
  try {
    const outcomes = new Map<string, RunOutcomes>();
    const origins = new Map<string, Pick<Run, "source" | "file">>();
    const repeats = reproducibility();
    for await (const { run: given } of runsIn(index, options.run, onProblem)) {
      const run = redactRun(given);
      outcomes.set(run.trace_id, checkRun(run));
      origins.set(run.trace_id, { source: run.source, file: run.file });
      repeats.add(run);
      options.onRun?.(given);
    }
    const only = options.run === undefined ? undefined : [...outcomes.keys()][0];
    const scan = await scanFiles(
      index.inputs.map(({ input }) => input),
      { key, digest: options.digest, only },
    );

    const agreement = repeats.outcomes();
    const secrets = new Map(groupBy(scan.secrets, ({ trace_id }) => trace_id).map((own) => [own[0].trace_id, own]));
    const looseSecrets = secrets.get(null) ?? [];
    const taintedFiles = new Set(looseSecrets.map(({ file }) => file));
    for (const id of new Set([...outcomes.keys(), ...scan.chains.keys()])) {
      const { source = "trace", file = null } = origins.get(id) ?? {};
      const isTainted = source !== "trace" && taintedFiles.has(file ?? "");
      const own: Outcome = {
        flags: secrets.get(id) ?? [],
        unchecked: isTainted ? "Its file holds a secret, in this run or another." : undefined,
      };
      const chain = scan.chains.get(id) ?? unchained(source, key !== null);
      outcomes.set(id, { ...outcomes.get(id), ...chain, secrets: own, reproducible: agreement.get(id) });
    }
    const loose = { intact: scan.damage, secrets: looseSecrets, complete: only === undefined ? unread : [] };
    return { ...tallyAudit(outcomes, settings.levels, loose), digest: scan.digest, key_id: key?.id ?? null };
  } finally {
    flush();
    await index.close();
  }
}

function unchained(source: Run["source"], hasKey: boolean): ChainOutcomes {
  const intact =
    source === "trace"
      ? { flags: [{ text: "The run's lines have had their hashes taken off." }] }
      : { flags: [], unchecked: "Logs in other formats have no hash chain." };
  return { intact, signed: hasKey ? { flags: [{ text: "The run has no seal, so nothing signs it." }] } : NO_KEY };
}
