import type { AuditFinding } from "../analysis/audit/types.js";
import { findSecrets } from "./secrets.js";

export interface ScannedLine {
  bytes: Buffer;
  line: number;
  trace_id: string | null;
}

/** A finding for each kind of secret on each line. The lines are searched as one text, since a search is slow to start. */
export async function secretsIn(lines: ScannedLine[], file: string): Promise<AuditFinding[]> {
  const texts = lines.map(({ bytes }) => bytes.toString());
  const found = await findSecrets(texts.join("\n"));
  const findings = new Map<string, AuditFinding>();
  let [start, next] = [0, 0];
  for (const [index, { line: first, trace_id }] of lines.entries()) {
    if (next === found.length) break;
    // An object of a pretty-printed log spans many lines.
    for (const [row, { length }] of (texts[index] as string).split("\n").entries()) {
      const line = first + row;
      start += length + 1;
      for (let secret = found[next]; secret && secret.offset < start; secret = found[++next]) {
        const text = `The line holds a secret (${secret.kind}).`;
        findings.set(`${line} ${text}`, { trace_id, file, line, text });
      }
    }
  }
  return [...findings.values()];
}
