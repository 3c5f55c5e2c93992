// A power to the last digit, as exp(exponent × ln(base)) in fixed point: each bigint here counts units of 2^-BITS.
import { nearestFloat } from "./numbers.ts";

const BITS = 256n;
const ONE = 1n << BITS;
/** The bits that the series' errors may have reached. Rounding them off lets an exact result, such as a tie, be exact. */
const NOISE_BITS = 128n;
const LN_2 = logarithm(2n, 1n);

/** The float nearest to `base ** exponent`, for a positive base and a result within the range of floats. */
export function nearestPower(base: number, exponent: number): number {
  const [top, bottom] = fractionOf(base);
  const octaves = BigInt(Math.round(Math.log2(base)));
  const lnBase = octaves * LN_2 + logarithm(...doubled(top, bottom, -octaves));
  const [times, over] = fractionOf(exponent);
  const lnResult = (lnBase * times) / over;
  const rounded = (exponential(lnResult % LN_2) + (1n << (NOISE_BITS - 1n))) >> NOISE_BITS;
  return nearestFloat(...doubled(rounded, ONE >> NOISE_BITS, lnResult / LN_2));
}

/** Of a fraction near 1, by the series of the inverse hyperbolic tangent. */
function logarithm(top: bigint, bottom: bigint): bigint {
  const ratio = ((top - bottom) * ONE) / (top + bottom);
  const square = (ratio * ratio) / ONE;
  let sum = 0n;
  for (let [term, odd] = [ratio, 1n]; term !== 0n; term = (term * square) / ONE, odd += 2n) sum += term / odd;
  return 2n * sum;
}

/** Of a number near 0, by Taylor's series. */
function exponential(value: bigint): bigint {
  let sum = 0n;
  for (let [term, count] = [ONE, 1n]; term !== 0n; term = (term * value) / (ONE * count++)) sum += term;
  return sum;
}

/** A fraction, doubled a number of times that may be negative. */
function doubled(top: bigint, bottom: bigint, times: bigint): [numerator: bigint, denominator: bigint] {
  return times < 0n ? [top, bottom << -times] : [top << times, bottom];
}

/** A finite float as the exact fraction that it is. */
function fractionOf(value: number): [numerator: bigint, denominator: bigint] {
  let [scaled, denominator] = [value, 1n];
  for (; !Number.isInteger(scaled); scaled *= 2) denominator *= 2n;
  return [BigInt(scaled), denominator];
}
