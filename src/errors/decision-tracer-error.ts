interface ErrorDetails {
  /** A stable name for the kind of fault, such as `bad_settings` or `rate_limit`. */
  code: string;
  /** What happened, as one or more sentences. Never holds a key. */
  problem: string;
  /** What to do next. Never quotes a prompt, reply or tool text, so it is recorded under any privacy setting. */
  fix: string;
  /** `input` is the user's to correct before trying again; `run` is work that was tried and failed. */
  kind?: "input" | "run";
  cause?: unknown;
}

const BRAND = Symbol.for("decision-tracer.error");
const MAX_CAUSES = 8;

/** The one error type that the library throws. */
export class DecisionTracerError extends Error {
  override readonly name = "DecisionTracerError";
  readonly code: string;
  readonly problem: string;
  readonly fix: string;
  readonly kind: "input" | "run";

  constructor({ code, problem, fix, kind = "input", cause }: ErrorDetails) {
    super(`${problem} ${fix}`, cause === undefined ? undefined : { cause });
    this.code = code;
    this.problem = problem;
    this.fix = fix;
    this.kind = kind;
    Object.defineProperty(this, BRAND, { value: true });
  }

  /** Finds this library's error in `error` or its causes: LangChain wraps what middleware throws. */
  static find(error: unknown): DecisionTracerError | undefined {
    let current = error;
    for (let depth = 0; depth < MAX_CAUSES && typeof current === "object" && current !== null; depth++) {
      if (BRAND in current) return current as unknown as DecisionTracerError;
      current = (current as { cause?: unknown }).cause;
    }
    return undefined;
  }
}
