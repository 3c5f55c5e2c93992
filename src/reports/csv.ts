/** What a spreadsheet would run as a formula, or turn into a date, a truth value or a number that reads otherwise. */
const CONVERTED = /^\s*[=+\-@']|^[\t\r]|^(?:true|false)$|^(?!(?:0|[1-9]\d{0,10})$)[.,]?\d[\d.,/:%e -]*$/i;

/** One line of CSV, with its ending. Text stays text in a spreadsheet: where needed, it gains a leading apostrophe. */
export function csvLine(fields: readonly (string | number | boolean | null | undefined)[]): string {
  const field = (value: (typeof fields)[number]) => {
    if (typeof value !== "string") return String(value ?? "");
    const text = CONVERTED.test(value) ? `'${value}` : value;
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return `${fields.map(field).join(",")}\r\n`;
}

/** A field's text without the apostrophe that `csvLine` gave it. */
export function unguarded(field: string): string {
  return field.startsWith("'") && CONVERTED.test(field.slice(1)) ? field.slice(1) : field;
}
