import { createHash } from "node:crypto";

/** A number in [0, 1) that depends on the key alone, so the order in which requests arrive changes nothing. */
export function chance(...key) {
  return createHash("sha256").update(key.join("\0")).digest().readUIntBE(0, 6) / 2 ** 48;
}

/** `count` different whole numbers below `size`, in random order. */
export function draw(count, size, ...key) {
  const drawn = new Set();
  for (let attempt = 0; drawn.size < count; attempt++) drawn.add(Math.floor(chance(...key, attempt) * size));
  return [...drawn];
}
