// The part of an audit that goes by the files' bytes, and trusts nothing that the reader made of them.
import type { AuditFinding } from "../analysis/audit/types.js";
import type { Input } from "../read/lines/input.js";
import type { Key } from "../settings/keys.js";
import { type ChainLine, chainLine } from "./chain-line.js";
import { type ChainOutcomes, ChainVerifier } from "./chain-verifier.js";
import { Digester } from "./digest.js";
import { findSecrets } from "./secrets.js";

export interface FileScan {
  chains: Map<string, ChainOutcomes>;
  /** Faults that belong to no one run: damaged lines, and a digest that does not match. */
  damage: AuditFinding[];
  secrets: AuditFinding[];
  digest: string;
}

export interface ScanOptions {
  key: Key | null;
  digest: string | undefined;
  /** The one run to look at, if not all. */
  only: string | undefined;
}

type Scanned = { text: string; line: number; trace_id: string | null };

const BOM = Buffer.from([0xef, 0xbb, 0xbf]);
const LINE_START = '{"step":';
const BATCH_CHARACTERS = 256 * 1024;

export async function scanFiles(inputs: Input[], { key, digest, only }: ScanOptions): Promise<FileScan> {
  const verifier = new ChainVerifier(key);
  const digester = new Digester(digest);
  const [damage, secrets]: [AuditFinding[], AuditFinding[]] = [[], []];
  for (const input of inputs) {
    const { file } = input;
    const strays: number[] = [];
    let isChained = false;
    let batch: Scanned[] = [];
    let size = 0;
    for await (const lines of input.lines()) {
      for (const { bytes: chunk, start, end, number, tooLong } of lines) {
        const bytes = chunk.subarray(
          chunk.subarray(start, start + BOM.length).equals(BOM) ? start + BOM.length : start,
          end,
        );
        if (!tooLong && bytes[0] !== LINE_START.charCodeAt(0) && bytes.toString().trim() === "") continue;
        digester.addLine(bytes);
        const own = chainLine(bytes, file, number);
        const line = gluedOn(bytes, own, verifier) ?? own;
        if (line === null || line !== own) strays.push(number);
        isChained ||= line !== null;
        if (only !== undefined && isChained && line?.traceId !== only) continue;
        if (line) verifier.add(line);
        batch.push({ text: bytes.toString(), line: number, trace_id: line?.traceId ?? null });
        size += bytes.length;
        if (size < BATCH_CHARACTERS) continue;
        secrets.push(...(await secretsIn(batch, file)));
        [batch, size] = [[], 0];
      }
    }
    secrets.push(...(await secretsIn(batch, file)));
    digester.endFile();
    for (const line of isChained && only === undefined ? strays : []) {
      damage.push({
        trace_id: null,
        file,
        line,
        text: "The line is in no run's chain: it is damaged, cut off, or was put there.",
      });
    }
  }
  for (const flag of digester.mismatches) damage.push({ trace_id: null, ...flag });
  return { chains: verifier.finish(only === undefined), damage, secrets, digest: digester.digest };
}

/** A crash can leave half a line, to which another process then appends a whole one. That one is not at fault. */
function gluedOn(bytes: Buffer, own: ChainLine | null, verifier: ChainVerifier): ChainLine | null {
  const at = own?.hash ? bytes.lastIndexOf(LINE_START) : -1;
  const rest = own && at > 0 ? chainLine(bytes.subarray(at), own.file, own.line) : null;
  return rest && verifier.fits(rest) ? rest : null;
}

async function secretsIn(batch: Scanned[], file: string): Promise<AuditFinding[]> {
  const found = batch.length > 0 ? await findSecrets(batch.map(({ text }) => text).join("\n")) : [];
  const findings = new Map<string, AuditFinding>();
  let [index, lineStart] = [0, 0];
  for (const { offset, kind } of found.sort((a, b) => a.offset - b.offset)) {
    for (let next = batch[index]; next && offset > lineStart + next.text.length; next = batch[++index])
      lineStart += next.text.length + 1;
    const { text = "", line = 0, trace_id = null } = batch[index] ?? {};
    // An object of a pretty-printed log spans many lines.
    const own = line + text.slice(0, offset - lineStart).split("\n").length - 1;
    findings.set(`${own} ${kind}`, { trace_id, file, line: own, text: `The line holds a secret (${kind}).` });
  }
  return [...findings.values()];
}
