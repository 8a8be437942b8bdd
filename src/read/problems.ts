import { warn } from "../errors/warn.js";

/** Something in the input that could not be read. The rest was. */
export interface ReadProblem {
  file: string;
  /** From 1; 0 where it is the file as a whole. */
  line: number;
  message: string;
}

export type OnProblem = (problem: ReadProblem) => void;

interface ProblemSink {
  report: OnProblem;
  /** Call when reading is over. */
  flush(): void;
}

const SHOWN = 3;

/** Passes problems to `onProblem`, or gathers them into one process warning. */
export function problemSink(onProblem: OnProblem | undefined): ProblemSink {
  const shown: string[] = [];
  let count = 0;
  const gather: OnProblem = (problem) => {
    if (++count <= SHOWN) shown.push(describeProblem(problem));
  };
  return {
    report: onProblem ?? gather,
    flush(): void {
      if (count === 0) return;
      const more = count > SHOWN ? `\nand ${count - SHOWN} more. Pass onProblem to see them all.` : "";
      warn(`Part of the trace could not be read:\n${shown.join("\n")}${more}`);
    },
  };
}

function describeProblem({ file, line, message }: ReadProblem): string {
  return `${file}${line > 0 ? `:${line}` : ""}: ${message}`;
}
