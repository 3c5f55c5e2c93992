import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { count, printable } from "../../reports/text.ts";
import { laidOut } from "./laid-out.ts";

/** Lets a text wrap at each of `places`. */
export function breakable(text: string, places: RegExp): ComponentChildren {
  return text.split(places).map((part, at) => [at > 0 && <wbr />, part]);
}

/** Between the members of JSON that is quoted in a sentence. */
const MEMBERS = /(?<=,)(?=")/;

/** Someone else's text, with its control characters made visible. A long one starts cut short. */
export function Text({ of, code = false, chars = 4000 }: { of: string; code?: boolean; chars?: number }): VNode {
  const [whole, setWhole] = useState(false);
  const cut = !whole && of.length > chars;
  const text = printable(cut ? `${of.slice(0, chars)}…` : of);
  return (
    <div>
      {code ? <pre class="listing">{text || " "}</pre> : <p class="text">{breakable(text, MEMBERS)}</p>}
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
