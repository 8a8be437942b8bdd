/** The message of anything thrown. Errors from another realm fail `instanceof`, so this goes by property. */
export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === "string" ? message : String(error);
}
