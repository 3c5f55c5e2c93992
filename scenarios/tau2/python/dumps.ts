import { floatText, numberText } from "./numbers.ts";

/** Prints a record's field in place of the usual rule, or gives undefined to leave it to that rule. */
export type FieldPrinter = (key: string, value: unknown, record: object) => string | undefined;

/** The printer for a field that upstream's data model declares a float. */
export function asFloat(value: unknown): string | undefined {
  return typeof value === "number" ? floatText(value) : undefined;
}

/** Python's `json.dumps`. A `Map` prints as an object, for keys whose order an object would not keep. */
export function dumps(value: unknown, printField?: FieldPrinter): string {
  if (typeof value === "number") return numberText(value);
  if (typeof value === "string") return ascii(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => dumps(item, printField)).join(", ")}]`;
  const members = (value instanceof Map ? [...value] : Object.entries(value)).map(
    ([key, member]) => `${ascii(key)}: ${printField?.(key, member, value) ?? dumps(member, printField)}`,
  );
  return `{${members.join(", ")}}`;
}

function ascii(text: string): string {
  return JSON.stringify(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
