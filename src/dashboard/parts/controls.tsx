import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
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

function pairsOf({ options }: Options): (readonly [value: string, label: string])[] {
  return options.map((option) => (typeof option === "string" ? [option, option] : option));
}

function choosing({ name, clears = [] }: Options, value: string): string {
  return amended({ ...Object.fromEntries(clears.map((other) => [other, undefined])), [name]: value });
}

export function Choices(props: Options): VNode {
  const links = pairsOf(props).map(([value, label]) => ({
    label,
    href: choosing(props, value),
    current: value === (props.value ?? ""),
  }));
  return <Links label={props.label} look="choices" links={links} />;
}

export function Select(props: Options): VNode {
  return (
    <label class="field">
      <span>{props.label}</span>
      <select
        value={props.value ?? ""}
        onChange={({ currentTarget }) => location.replace(choosing(props, currentTarget.value))}
      >
        {pairsOf(props).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Search({ label, value = "" }: { label: string; value: string | undefined }): VNode {
  const input = useRef<HTMLInputElement>(null);
  // The address lags behind fast typing, so it sets the text only when something else changed it.
  useLayoutEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return (
    <input
      ref={input}
      type="search"
      size={34}
      aria-label={label}
      placeholder={label}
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
