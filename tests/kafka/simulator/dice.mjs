import { createHash } from 'node:crypto';

/** Choices that depend only on the seed. */
export class Dice {
  #seed;
  #rolls = 0;

  constructor(seed) {
    this.#seed = seed;
  }

  /** From `min` to `max`, both included. */
  between(min, max) {
    const digest = createHash('sha1')
      .update(`${this.#seed}/${this.#rolls++}`)
      .digest();
    return min + (digest.readUInt32BE(0) % (max - min + 1));
  }

  percent(chance) {
    return this.between(1, 100) <= chance;
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  /** From `[weight, item]` pairs. */
  weighted(pairs) {
    return this.pick(pairs.flatMap(([weight, item]) => Array(weight).fill(item)));
  }
}
