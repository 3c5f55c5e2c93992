/** A driver's own durable state. It outlasts restarts and pauses. */
export interface Memo {
  get<Value>(key: string): Value | undefined;
  put(key: string, value: unknown): void;
  delete(key: string): void;
}

export function memoOf({ kv }: DurableObjectStorage): Memo {
  const stored = (key: string): string => `memo:${key}`;
  return {
    get: (key) => kv.get(stored(key)),
    put: (key, value) => kv.put(stored(key), value),
    delete: (key) => kv.delete(stored(key)),
  };
}
