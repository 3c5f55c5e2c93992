import type { VNode } from "preact";
import { amended } from "../route.ts";

// Every control writes its state to the URL, so that any view can be linked to.

export interface Link {
  label: string;
  href: string;
  current: boolean;
}

/** Links of which one is the current: `tabs` between pages, or `choices` within one. */
export function Links({ label, look, links }: { label: string; look?: "tabs" | "choices"; links: Link[] }): VNode {
  return (
    <nav class={look} aria-label={label}>
      {links.map((link) => (
        <a key={link.label} href={link.href} aria-current={link.current ? "true" : undefined}>
          {link.label}
        </a>
      ))}
    </nav>
  );
}

interface Options {
  label: string;
  /** The query parameter that it sets. */
  name: string;
  value: string | undefined;
  options: readonly (string | [value: string, label: string])[];
  /** Other parameters, which no longer apply once this one changes. */
  clears?: string[];
}

function linksOf({ name, value = "", options, clears = [] }: Options): (Link & { value: string })[] {
  const cleared = Object.fromEntries(clears.map((other) => [other, undefined]));
  return options.map((option) => {
    const [own, label] = typeof option === "string" ? [option, option] : option;
    return { value: own, label, href: amended({ ...cleared, [name]: own }), current: own === value };
  });
}

export function Choices(props: Options): VNode {
  return <Links label={props.label} look="choices" links={linksOf(props)} />;
}

export function Select(props: Options): VNode {
  const links = linksOf(props);
  return (
    <label class="field">
      <span>{props.label}</span>
      <select onChange={({ currentTarget }) => location.replace(links[currentTarget.selectedIndex]?.href ?? "")}>
        {links.map(({ value, label, current }) => (
          <option key={value} value={value} selected={current}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Search({ label, value }: { label: string; value: string | undefined }): VNode {
  return (
    <input
      type="search"
      size={34}
      aria-label={label}
      placeholder={label}
      defaultValue={value}
      onInput={({ currentTarget }) => location.replace(amended({ q: currentTarget.value }))}
    />
  );
}

/** Whether the texts hold every word of a search, in any letter case. */
export function matches(search: string | undefined, texts: (string | null | undefined)[]): boolean {
  const all = texts.join(" ").toLowerCase();
  return (search ?? "")
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}
