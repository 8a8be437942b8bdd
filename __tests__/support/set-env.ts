import { afterEach } from "@jest/globals";

const before = new Map<string, string | undefined>();

afterEach(() => {
  for (const [name, value] of before) assign(name, value);
  before.clear();
});

/** Sets environment variables until the end of the test. `undefined` unsets one. */
export function setEnv(variables: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(variables)) {
    if (!before.has(name)) before.set(name, process.env[name]);
    assign(name, value);
  }
}

function assign(name: string, value: string | undefined) {
  if (value === undefined) delete process.env[name];
  else process.env[name] = value;
}
