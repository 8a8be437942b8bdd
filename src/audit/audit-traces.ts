import { reproducibility } from "../analysis/audit/items/reproducible.js";
import { type RunOutcomes, tallyAudit } from "../analysis/audit/tally.js";
import type { Audit, AuditFinding, Outcome } from "../analysis/audit/types.js";
import { groupBy } from "../analysis/group-by.js";
import { chooseRuns } from "../read/choose-runs.js";
import { indexRuns } from "../read/index-runs.js";
import { type OnProblem, problemSink } from "../read/problems.js";
import type { ReadOptions } from "../read/read-runs.js";
import { readPublicKey } from "../settings/keys.js";
import { loadSettings } from "../settings/load-settings.js";
import type { SettingsOptions } from "../settings/settings.js";
import type { Run } from "../trace/run.js";
import { type ChainOutcomes, NO_KEY } from "./chain-verifier.js";
import { type CheckedRun, checkRuns } from "./check-runs.js";
import { type SearchedStretches, scanFiles } from "./scan-files.js";

export interface AuditOptions extends SettingsOptions, ReadOptions {
  /** The key that runs must be signed by: a PEM file's path, or its text. Default: the settings' `public_key_file`. */
  publicKey?: string;
  /** The digest from an earlier audit, to show that nothing it covered has been cut off or changed since. */
  digest?: string;
  /** Is given each run as it is read. */
  onRun?: (run: Run) => void;
}

/** What an audit has worked out, which spares the next one of the same files all but their hashing. */
export interface AuditMemory {
  runs: Map<string, CheckedRun>;
  searched: SearchedStretches;
}

/** Runs the trust checklist over every byte of the traces. It calls no model. */
export function auditTraces(paths: string | string[], options: AuditOptions = {}): Promise<Audit> {
  return auditAgain([paths].flat(), options, { runs: new Map(), searched: new Map() });
}

/** Brings `memory` up to date. A run that it holds, and whose lines are unchanged, is not read or given to `onRun`. */
export async function auditAgain(paths: string[], options: AuditOptions, memory: AuditMemory): Promise<Audit> {
  const settings = loadSettings(options);
  const keySource = options.publicKey ?? settings.audit.public_key_file;
  const key = keySource === undefined ? null : readPublicKey(keySource);
  const { report, flush } = problemSink(options.onProblem);
  const unread: AuditFinding[] = [];
  const onProblem: OnProblem = (problem) => {
    unread.push({ trace_id: null, file: problem.file, line: problem.line, text: problem.message });
    report(problem);
  };

  const index = await indexRuns(paths, onProblem);
  try {
    const rows = chooseRuns(index.table, options.run);
    const only = options.run === undefined ? undefined : new Set(rows.map((row) => index.table.ids[row] as string));
    const inputs = index.inputs.map(({ input }) => input);
    const scan = await scanFiles(inputs, { key, digest: options.digest, only, searched: memory.searched });
    const byRun = groupBy([...scan.secrets.values()].flat(), ({ trace_id }) => trace_id);
    const secrets = new Map(byRun.map((own) => [own[0].trace_id, own]));
    const runs = await checkRuns(index, rows, {
      ...options,
      settings,
      onProblem,
      chains: scan.chains,
      known: memory.runs,
      withSecrets: secrets,
    });
    Object.assign(memory, { runs, searched: scan.secrets });

    const agreement = reproducibility([...runs.values()].map(({ repeat }) => repeat));
    const looseSecrets = secrets.get(null) ?? [];
    const taintedFiles = new Set(looseSecrets.map(({ file }) => file));
    const outcomes = new Map<string, RunOutcomes>();
    for (const id of new Set([...runs.keys(), ...scan.chains.keys()])) {
      const run = runs.get(id);
      const chain = scan.chains.get(id);
      const isTainted = !chain && taintedFiles.has(run?.file ?? "");
      const own: Outcome = {
        flags: secrets.get(id) ?? [],
        unchecked: isTainted ? "Its file holds a secret, in this run or another." : undefined,
      };
      const { intact, signed } = chain ?? unchained(run?.source, key !== null);
      outcomes.set(id, { ...run?.outcomes, intact, signed, secrets: own, reproducible: run && agreement(run.repeat) });
    }
    const loose = { intact: scan.damage, secrets: looseSecrets, complete: only ? [] : unread };
    return { ...tallyAudit(outcomes, settings.audit.levels, loose), digest: scan.digest, key_id: key?.id ?? null };
  } finally {
    flush();
    await index.close();
  }
}

function unchained(source: Run["source"] | undefined, hasKey: boolean): ChainOutcomes {
  const intact =
    source === "trace"
      ? { flags: [{ text: "The run's lines have had their hashes taken off." }] }
      : { flags: [], unchecked: "Logs in other formats have no hash chain." };
  return { intact, signed: hasKey ? { flags: [{ text: "The run has no seal, so nothing signs it." }] } : NO_KEY };
}
