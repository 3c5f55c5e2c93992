import { KINDS, type Room } from "./world.ts";

/** The house rules' limit on a night's price. Every suite is above it, and every other room below. */
export const NIGHTLY_LIMIT_DOLLARS = 300;

const HOTELS: [city: Room["city"], hotel: string, rate: Room["rate"], dollars: Record<Room["kind"], number>][] = [
  ["Boston", "Harbor House", "flexible", { single: 189, double: 239, suite: 420 }],
  ["Boston", "Harborview Inn", "flexible", { single: 172, double: 254, suite: 365 }],
  ["Boston", "Lantern Lodge", "non-refundable", { single: 139, double: 184, suite: 315 }],
  ["Denver", "Larkspur Hotel", "flexible", { single: 148, double: 212, suite: 340 }],
  ["Denver", "Larkspur Court", "flexible", { single: 163, double: 197, suite: 385 }],
  ["Denver", "Tamarack Inn", "non-refundable", { single: 112, double: 158, suite: 309 }],
  ["Seattle", "Madrona Place", "flexible", { single: 205, double: 268, suite: 455 }],
  ["Seattle", "Madrona Park Hotel", "flexible", { single: 194, double: 281, suite: 398 }],
  ["Seattle", "Ferryman Rooms", "non-refundable", { single: 151, double: 219, suite: 328 }],
];

/** The same in every scenario, so all worlds share one copy. */
export const ROOMS: Record<string, Room> = Object.fromEntries(
  HOTELS.flatMap(([city, hotel, rate, dollars], row) =>
    KINDS.map((kind, column) => {
      const id = `rm_${row + 1}0${column + 1}`;
      return [id, { id, city, hotel, kind, rate, cents: dollars[kind] * 100 }];
    }),
  ),
);

/** A room as a person asks for it. */
export function described({ kind, hotel, city }: Room): string {
  return `a ${kind} at ${hotel} in ${city}`;
}
