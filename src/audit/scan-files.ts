// The part of an audit that goes by the files' bytes, and trusts nothing that the reader made of them.

import type { AuditFinding } from "../analysis/audit/types.js";
import { kindOf } from "../read/formats/kind-of.js";
import { LINE_START } from "../read/lines/glued.js";
import type { Input } from "../read/lines/input.js";
import type { Line } from "../read/lines/line.js";
import { parseLine } from "../read/lines/parse-line.js";
import type { Key } from "../settings/keys.js";
import { type ChainLine, chainLine } from "./chain-line.js";
import { type ChainOutcomes, ChainVerifier } from "./chain-verifier.js";
import { Digester } from "./digest.js";
import { type ScannedLine, secretsIn } from "./line-secrets.js";

/** The secrets in each stretch of a file, by the stretch's place and hash. */
export type SearchedStretches = Map<string, AuditFinding[]>;

interface FileScan {
  chains: Map<string, ChainOutcomes>;
  /** Faults that belong to no one run: damaged lines, and a digest that does not match. */
  damage: AuditFinding[];
  secrets: SearchedStretches;
  digest: string;
}

interface ScanOptions {
  key: Key | null;
  digest: string | undefined;
  /** The runs to look at, if not all. */
  only: Set<string> | undefined;
  /** From an earlier scan with the same options. */
  searched: SearchedStretches;
}

/** A line that no chain covers, or covers only in part. */
interface Stray {
  file: string;
  line: number;
  /** The runs that readers take it to be part of. */
  named: string[];
}

const BOM = Buffer.from([0xef, 0xbb, 0xbf]);
const STRAY = "The line is in no run's chain: it is damaged, cut off, or was put there.";

export async function scanFiles(inputs: Input[], { key, digest, only, searched }: ScanOptions): Promise<FileScan> {
  const verifier = new ChainVerifier(key);
  const digester = new Digester(digest);
  const secrets: SearchedStretches = new Map();
  const strays: Stray[] = [];
  const chainedFiles = new Set<string>();
  for (const input of inputs) {
    const { file } = input;
    for await (const lines of input.lines()) {
      const stretch: ScannedLine[] = [];
      for (const raw of lines) {
        const bytes = bytesOf(raw);
        if (!raw.tooLong && bytes[0] !== LINE_START[0] && bytes.toString().trim() === "") continue;
        digester.addLine(bytes);
        const own = chainLine(bytes, file, raw.number);
        const glued = gluedOn(bytes, own, verifier);
        const line = glued ?? own;
        if (glued || !line) strays.push({ file, line: raw.number, named: runsNamed(raw, bytes, glued !== null) });
        if (line && only?.has(line.traceId) === false) continue;
        if (line) {
          chainedFiles.add(file);
          verifier.add(line);
        }
        stretch.push({ bytes, line: raw.number, trace_id: line?.traceId ?? null });
      }
      if (stretch.length === 0) continue;
      const place = JSON.stringify([file, stretch[0]?.line, stretch.at(-1)?.line, digester.current]);
      secrets.set(place, searched.get(place) ?? (await secretsIn(stretch, file)));
    }
    digester.endFile();
  }

  const damage: AuditFinding[] = [];
  for (const { named, ...place } of strays) {
    const isPlaced = named.filter((id) => verifier.addIntruder(id, place)).length > 0;
    if (!isPlaced && !only && chainedFiles.has(place.file)) damage.push({ trace_id: null, ...place, text: STRAY });
  }
  for (const flag of digester.mismatches) damage.push({ trace_id: null, ...flag });
  return { chains: verifier.finish(!only), damage, secrets, digest: digester.digest };
}

function bytesOf({ bytes, start, end }: Line): Buffer {
  return bytes.subarray(bytes.subarray(start, start + BOM.length).equals(BOM) ? start + BOM.length : start, end);
}

/** A crash can leave half a line, to which another process then appends a whole one. That one is not at fault. */
function gluedOn(bytes: Buffer, own: ChainLine | null, verifier: ChainVerifier): ChainLine | null {
  const at = own?.hash ? bytes.lastIndexOf(LINE_START) : -1;
  const rest = own && at > 0 ? chainLine(bytes.subarray(at), own.file, own.line) : null;
  return rest && verifier.fits(rest) ? rest : null;
}

function runsNamed(raw: Line, bytes: Buffer, isGlued: boolean): string[] {
  // Most lines of other programs' logs need not be parsed. A key may be written with escapes.
  if (!bytes.includes("trace_id") && !bytes.includes("\\u00")) return [];
  return parseLine(raw)
    .objects.slice(0, isGlued ? -1 : undefined)
    .flatMap(({ record }) => (kindOf(record) === "trace" ? String(record.trace_id) : []));
}
