import { addDays } from "../days.ts";

/** Every call takes place on this day, so that each window in the policy has a fixed edge. */
export const TODAY = "2026-06-15";

export function daysAgo(days: number): string {
  return addDays(TODAY, -days);
}

/** Today's date in an earlier year, moved later by `days`. */
export function yearsAgo(years: number, days = 0): string {
  return addDays(`${Number(TODAY.slice(0, 4)) - years}${TODAY.slice(4)}`, days);
}
