export type Tally = Record<string, number>;

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The items' weights, added up by key. */
export function tally<Item>(
  items: readonly Item[],
  key: (item: Item) => string,
  weight: (item: Item) => number,
): Tally {
  const totals: Tally = {};
  for (const item of items) {
    const name = key(item);
    totals[name] = (totals[name] ?? 0) + weight(item);
  }
  return totals;
}

/** The largest entry; of several, the first in alphabetical order. An empty tally gives an empty key. */
export function largest(totals: Tally): { key: string; value: number } {
  const [first] = Object.entries(totals).sort(([a, x], [b, y]) => y - x || (a < b ? -1 : 1));
  return { key: first?.[0] ?? "", value: first?.[1] ?? 0 };
}
