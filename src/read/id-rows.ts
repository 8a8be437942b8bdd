/** Unforeseeable, so that no trace can choose ids that collide. */
const SEED = (Math.random() * 2 ** 32) | 0;

/** Numbers ids in the order in which they come. With so many long keys, a Map spends its time waiting for memory. */
export class IdRows {
  readonly ids: string[] = [];
  /** Pairs of an id's hash and its row + 1, at most half of them taken. */
  #slots = new Int32Array(128);

  rowOf(id: string): number | undefined {
    const hash = hashOf(id);
    const slots = this.#slots;
    for (let at = (hash << 1) & (slots.length - 1); slots[at + 1] !== 0; at = (at + 2) & (slots.length - 1)) {
      const row = (slots[at + 1] as number) - 1;
      if (slots[at] === hash && this.ids[row] === id) return row;
    }
    return undefined;
  }

  /** The id must be new. Returns its row. */
  add(id: string): number {
    const full = this.#slots;
    if (this.ids.length * 4 >= full.length) {
      this.#slots = new Int32Array(full.length * 2);
      for (let at = 0; at < full.length; at += 2)
        if (full[at + 1]) this.#place(full[at] as number, full[at + 1] as number);
    }
    this.#place(hashOf(id), this.ids.push(id));
    return this.ids.length - 1;
  }

  #place(hash: number, rowPlusOne: number): void {
    const slots = this.#slots;
    let at = (hash << 1) & (slots.length - 1);
    while (slots[at + 1] !== 0) at = (at + 2) & (slots.length - 1);
    slots[at] = hash;
    slots[at + 1] = rowPlusOne;
  }
}

function hashOf(id: string): number {
  let hash = SEED;
  for (let at = 0; at < id.length; at++) hash = Math.imul(hash ^ id.charCodeAt(at), 0x01000193);
  return hash ^ (hash >>> 15);
}
