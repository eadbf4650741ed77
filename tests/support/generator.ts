// Pseudorandom inputs for differential tests. Set DIFFERENTIAL_SEED to generate others.
export const SEED = Number(process.env.DIFFERENTIAL_SEED ?? 1);

export class Generator {
  #state: number;

  constructor(seed = SEED) {
    this.#state = seed * 7919;
  }

  /** Returns an integer in [0, `limit`), from the Park-Miller generator. */
  nextInt(limit: number): number {
    this.#state = (this.#state * 48_271) % 2_147_483_647;
    return this.#state % limit;
  }

  nextBoolean(percentTrue = 50): boolean {
    return this.nextInt(100) < percentTrue;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.nextInt(items.length)];
  }

  /** Returns each of `items` with a probability of `percent`, in random order. */
  sample<T>(items: readonly T[], percent = 50): T[] {
    const ranked = items.filter(() => this.nextBoolean(percent)).map((item) => ({ item, rank: this.nextInt(1000) }));
    return ranked.toSorted((left, right) => left.rank - right.rank).map(({ item }) => item);
  }
}

export const generateArray = <T>(count: number, generate: (index: number) => T): T[] => Array.from({ length: count }, (_, index) => generate(index));
