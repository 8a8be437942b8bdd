// A tracer must hide the key of any model in the process, also one built from another settings file.
const variables = new Set(["TAOTOKEN_API_KEY", "OPENAI_API_KEY"]);

export function rememberKeyVariables(names: string[]): void {
  for (const name of names) variables.add(name);
}

/** The present values of every key variable that settings loaded in this process have named. */
export function knownKeys(): string[] {
  const keys: string[] = [];
  for (const name of variables) {
    const value = process.env[name];
    if (value) keys.push(value);
  }
  return keys;
}

/** Grows as settings are loaded. Far cheaper to ask than the values. */
export function keyVariableCount(): number {
  return variables.size;
}
