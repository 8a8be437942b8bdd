import pc from "picocolors";

export interface Terminal {
  /** In columns. `Infinity` for a pipe or file, where lines stay whole for `grep`. */
  width: number;
  color: boolean;
}

export type Palette = ReturnType<typeof pc.createColors>;

export const PLAIN: Terminal = { width: Number.POSITIVE_INFINITY, color: false };

const MIN_WIDTH = 30;
const COLORED = pc.createColors(true);
const UNCOLORED = pc.createColors(false);

/** `COLUMNS` beats the stream's own width, and `FORCE_COLOR` beats `NO_COLOR`, as in Node itself. */
export function terminalOf(
  stream: { isTTY?: boolean; columns?: number },
  env: Record<string, string | undefined>,
): Terminal {
  const asked = Number.parseInt(env.COLUMNS ?? "", 10);
  const width = asked > 0 ? asked : stream.isTTY ? stream.columns || 80 : PLAIN.width;
  const color = env.FORCE_COLOR
    ? !["0", "false"].includes(env.FORCE_COLOR)
    : !env.NO_COLOR && stream.isTTY === true && env.TERM !== "dumb";
  return { width: Math.max(width, MIN_WIDTH), color };
}

export function paletteOf({ color }: Terminal): Palette {
  return color ? COLORED : UNCOLORED;
}
