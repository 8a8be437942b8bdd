const LOG_EVERY_MS = 5000;

/** A line on standard error that is rewritten in a terminal, and repeated now and then in a log. */
export function progressLine(): { show(text: string): void; clear(): void } {
  const { stderr } = process;
  let loggedAt = Date.now();
  const clear = (): void => void (stderr.isTTY && stderr.write("\r\u001b[2K"));
  return {
    clear,
    show(text) {
      clear();
      if (stderr.isTTY) stderr.write(text);
      else if (Date.now() - loggedAt >= LOG_EVERY_MS) {
        loggedAt = Date.now();
        stderr.write(`${text}\n`);
      }
    },
  };
}
