/** Remembers the few values that were asked for last. A load that fails is forgotten. */
export class Recent<Value> {
  readonly #sizeMax: number;
  readonly #values = new Map<string, Promise<Value>>();

  constructor(sizeMax: number) {
    this.#sizeMax = sizeMax;
  }

  get(key: string, load: () => Promise<Value>): Promise<Value> {
    const value = this.#values.get(key) ?? this.#load(key, load);
    this.#values.delete(key);
    this.#values.set(key, value);
    const [oldest] = this.#values.keys();
    if (oldest !== undefined && this.#values.size > this.#sizeMax) this.#values.delete(oldest);
    return value;
  }

  #load(key: string, load: () => Promise<Value>): Promise<Value> {
    const value = load();
    value.catch(() => this.#values.get(key) === value && this.#values.delete(key));
    return value;
  }
}
