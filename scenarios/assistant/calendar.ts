/** The day on which every scenario takes place: the one on which a trial's clock starts by default. */
export const TODAY = "2026-03-02";

const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");

/** A day as a person writes it, such as "Tuesday 10 March". */
export function spoken(day: string): string {
  const date = new Date(day);
  return `${WEEKDAYS[date.getUTCDay()]} ${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}
