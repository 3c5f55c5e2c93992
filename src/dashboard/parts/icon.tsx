import type { VNode } from "preact";

const RING = "M1.8 8a6.2 6.2 0 1 0 12.4 0A6.2 6.2 0 1 0 1.8 8";

const PATHS = {
  pass: "M3 8.5l3.2 3.2L13 4.8",
  fail: "M4 4l8 8M12 4l-8 8",
  warning: "M8 2.2l6.4 11.3H1.6zM8 6.8v2.7M8 11.5v.1",
  info: `${RING}M8 7.5V11M8 5.2v.1`,
  unknown: `${RING}M5.5 8h5`,
  fault: "M9 1.5L3.5 9H8l-1 5.5L12.5 7H8z",
  duplicate: "M6 6h8v8H6zM10 3.5V2H2v8h1.5",
  queued: `${RING}M8 4.8V8l2 1.5`,
  running: `${RING}M6.8 8a1.2 1.2 0 1 0 2.4 0a1.2 1.2 0 1 0-2.4 0`,
  paused: "M5.5 3.5v9M10.5 3.5v9",
  cancelled: `${RING}M3.8 12.2l8.4-8.4`,
  chevron: "M6 3.5L10.5 8 6 12.5",
  equal: "M3.5 6h9M3.5 10h9",
  unequal: "M3 6h10M3 10h10M10.5 2.5l-5 11",
  dark: "M13.8 9.6A6 6 0 1 1 6.4 2.2a4.9 4.9 0 0 0 7.4 7.4z",
  light:
    "M5.3 8a2.7 2.7 0 1 0 5.4 0A2.7 2.7 0 1 0 5.3 8M8 1v1.3M8 13.7V15M1 8h1.3M13.7 8H15M3 3l1 1M12 12l1 1M3 13l1-1M12 4l1-1",
};
export type IconName = keyof typeof PATHS;

export type Tone = "plain" | "accent" | "good" | "warn" | "bad" | "fault";

/** An icon repeats the words beside it, so it is hidden from screen readers. */
export function Icon({ name, tone }: { name: IconName; tone?: Tone }): VNode {
  return (
    <svg class={`icon ${name}`} data-tone={tone} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
