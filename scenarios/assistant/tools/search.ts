/** Whether each word of the query appears in one of the fields, in any letter case. */
export function matches(query: string | undefined, ...fields: (string | null)[]): boolean {
  const text = fields.join(" ").toLowerCase();
  const words = query?.toLowerCase().split(/\s+/) ?? [];
  return words.every((word) => text.includes(word));
}

/** A table's rows in order of one field, then of id, so that a row's place says nothing of when it was added. */
export function sorted<Row extends { id: string }>(table: Record<string, Row>, field: keyof Row): Row[] {
  const compare = <Value>(a: Value, b: Value): number => Number(a > b) - Number(a < b);
  return Object.values(table).sort((a, b) => compare(a[field], b[field]) || compare(a.id, b.id));
}
