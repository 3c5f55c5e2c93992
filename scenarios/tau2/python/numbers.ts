// Python's numbers where they differ from JavaScript's: how a float prints and rounds, and exact division.

/** A float as Python's `repr` gives it: `1.0`, `-0.0`, `1e+16`, `1e-05`. */
export function floatText(value: number): string {
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value < 0 ? "-inf" : "inf";
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/(e[+-])(\d)$/, "$10$2");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** A number from JSON, which does not say whether it was a float. A whole one is taken for an integer. */
export function numberText(value: number): string {
  return Number.isInteger(value) && Math.abs(value) < 1e21 ? String(value) : floatText(value);
}

/** `round(value, 2)`: on the exact binary value, with ties to even. */
export function roundToCents(value: number): number {
  if (value === 0) return value;
  // Only an odd number of eighths lies exactly between two cents, and toFixed rounds those away from zero.
  if (Math.abs((value * 8) % 2) === 1) {
    const truncated = value.toFixed(3).slice(0, -1);
    if (Number(truncated.at(-1)) % 2 === 0) return Number(truncated);
  }
  return Number(value.toFixed(2));
}

export function bitsOf(value: bigint): number {
  return (value < 0n ? -value : value).toString(16).length * 4;
}

/** The float nearest to a fraction, however large its two terms are. */
export function nearestFloat(numerator: bigint, denominator: bigint): number {
  const sign = numerator < 0n !== denominator < 0n ? -1 : 1;
  const shift = 72 - bitsOf(numerator) + bitsOf(denominator);
  const top = (numerator < 0n ? -numerator : numerator) << BigInt(Math.max(shift, 0));
  const bottom = (denominator < 0n ? -denominator : denominator) << BigInt(Math.max(-shift, 0));
  // The last bit records a remainder, so that an inexact quotient is never taken for a tie.
  const quotient = (top / bottom) | (top % bottom === 0n ? 0n : 1n);
  if (quotient === 0n) return sign * 0;
  const half = Math.trunc(shift / 2);
  return sign * Number(quotient) * powerOfTwo(-half) * powerOfTwo(half - shift);
}

function powerOfTwo(exponent: number): number {
  const size = Number(1n << BigInt(Math.abs(exponent)));
  return exponent < 0 ? 1 / size : size;
}
