/** Past this, all is forgotten and learnt again. */
const MAX_BYTES = 4 * 2 ** 20;

/** What stretches of bytes were found to mean. Comparing them is far quicker than parsing them again. */
export class Remembered<Value> {
  readonly #byLength = new Map<number, { bytes: Buffer; context: unknown; value: Value }>();
  #size = 0;

  /** What `read` makes of the text from `start` to `end`. `context` is whatever else that depends on. */
  of(bytes: Buffer, start: number, end: number, read: (text: string) => Value, context?: unknown): Value {
    const length = end - start;
    const known = this.#byLength.get(length);
    if (known && known.context === context && known.bytes.compare(bytes, start, end) === 0) return known.value;
    this.#size += length;
    if (this.#size > MAX_BYTES) {
      this.#byLength.clear();
      this.#size = length;
    }
    const value = read(bytes.toString("utf8", start, end));
    this.#byLength.set(length, { bytes: Buffer.from(bytes.subarray(start, end)), context, value });
    return value;
  }
}
