import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import type { ResolvedModel } from "../settings/resolve-model.js";

const PLACEHOLDER = /^(?:<.*>|\$\{?\w+\}?|%\w+%|(?:sk-)?(?:your[-_]?[a-z_-]*(?:key|token)(?:[-_]?here)?|\.{3,}))$/i;

/** The key in the variable that the settings name, or null where they name none. */
export function readApiKey({ api_key_env: name }: Pick<ResolvedModel, "api_key_env">): string | null {
  if (name === "") return null;
  // Quotes stay in the value under cmd.exe and `docker --env-file`, and the scheme comes along from a copied header.
  const key = (process.env[name] ?? "")
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2")
    .replace(/^Bearer\s+/i, "")
    .trim();
  const fix = `Set it to the gateway's API key: export ${name}=... (PowerShell: $env:${name}="...")`;
  if (key === "") {
    throw new DecisionTracerError({
      code: "missing_key",
      problem: `The environment variable ${name} is not set, or is empty.`,
      fix,
    });
  }
  const flaw = flawOf(key);
  if (flaw === null) return key;
  throw new DecisionTracerError({ code: "malformed_key", problem: `The value of ${name} is not a key: ${flaw}.`, fix });
}

function flawOf(key: string): string | null {
  if (/\s/.test(key)) return "it has a space or a line break inside";
  if (/[^!-~]/.test(key)) return "it has characters outside printable ASCII, as a placeholder or a bad paste does";
  return PLACEHOLDER.test(key) ? "it is a placeholder" : null;
}
