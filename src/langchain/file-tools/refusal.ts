/** Why a tool did not do what it was asked, in words for the model. Never holds an absolute path. */
export class Refusal extends Error {}

const MISSING = "There is no such file or folder. Use list_directory to see what exists.";
const DENIED = "Permission to read this path is denied. Use another file.";
const BY_CODE: Record<string, string> = {
  ENOENT: MISSING,
  ENOTDIR: MISSING,
  ENAMETOOLONG: MISSING,
  ERR_INVALID_ARG_VALUE: MISSING,
  EACCES: DENIED,
  EPERM: DENIED,
  ELOOP: "This path is a loop of links. Use another file.",
};

/** The system's own messages name absolute paths, so only their code is passed on. */
export function reasonFor(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  const code = (error as NodeJS.ErrnoException | undefined)?.code ?? "unknown error";
  return BY_CODE[code] ?? `This path could not be read (${code}). Use another file.`;
}
