import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { count, printable } from "../../reports/text.ts";
import { parseJson } from "../../values/json.ts";

/** JSON laid out over lines. Text whose numbers or keys would not survive parsing stays exactly as it is. */
export function laidOut(value: unknown): string {
  if (typeof value !== "string") return JSON.stringify(value, null, 2) ?? "";
  const parsed = parseJson(value);
  return typeof parsed === "object" && JSON.stringify(parsed) === value ? JSON.stringify(parsed, null, 2) : value;
}

/** Lets JSON that is quoted in a sentence wrap between its members. */
function breakable(text: string): ComponentChildren {
  return text.split(/(?<=,)(?=")/).map((part, at) => [at > 0 && <wbr />, part]);
}

/** Someone else's text, with its control characters made visible. A long one starts cut short. */
export function Text({ of, code = false, chars = 4000 }: { of: string; code?: boolean; chars?: number }): VNode {
  const [whole, setWhole] = useState(false);
  const cut = !whole && of.length > chars;
  const text = printable(cut ? `${of.slice(0, chars)}…` : of);
  return (
    <div>
      {code ? <pre class="listing">{text || " "}</pre> : <p class="text">{breakable(text)}</p>}
      {cut && (
        <button type="button" class="more" onClick={() => setWhole(true)}>
          Show all {count(of.length)} characters
        </button>
      )}
    </div>
  );
}

export function Listing({ of }: { of: unknown }): VNode {
  return <Text code of={laidOut(of)} />;
}
