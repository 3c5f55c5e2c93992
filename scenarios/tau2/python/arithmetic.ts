import { bitsOf, nearestFloat } from "./numbers.ts";
import { nearestPower } from "./power.ts";
import { raise } from "./values.ts";

/** A Python number: an `int` is a bigint, and a `float` a number. */
export type Numeric = bigint | number;
export type Operator = "+" | "-" | "*" | "/" | "//" | "**";

/** Python would spend minutes on `9**9**9`. No float holds a result of more than 1,024 bits anyway. */
const INTEGER_BITS_MAX = 65_536;
const TOO_LARGE = "int too large to convert to float";

export function apply(left: Numeric, operator: Operator, right: Numeric): Numeric {
  if (typeof left !== "bigint" || typeof right !== "bigint") return onFloats(toFloat(left), operator, toFloat(right));
  const result = onIntegers(left, operator, right);
  return typeof result === "bigint" && bitsOf(result) > INTEGER_BITS_MAX ? raise(TOO_LARGE) : result;
}

export function toFloat(value: Numeric): number {
  return typeof value === "number" || Number.isFinite(Number(value)) ? Number(value) : raise(TOO_LARGE);
}

function onIntegers(left: bigint, operator: Operator, right: bigint): Numeric {
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "/": {
      const quotient = right === 0n ? raise("division by zero") : nearestFloat(left, right);
      return Number.isFinite(quotient) ? quotient : raise("integer division result too large for a float");
    }
    case "//":
      if (right === 0n) raise("integer division or modulo by zero");
      return left / right - (left % right !== 0n && left < 0n !== right < 0n ? 1n : 0n);
    case "**":
      if (right < 0n) return power(toFloat(left), toFloat(right));
      if (left >= -1n && left <= 1n) return right === 0n ? 1n : left ** (2n - (right % 2n));
      return BigInt(bitsOf(left)) * right > 4 * INTEGER_BITS_MAX ? raise(TOO_LARGE) : left ** right;
  }
}

function onFloats(left: number, operator: Operator, right: number): number {
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "/":
      return right === 0 ? raise("float division by zero") : left / right;
    case "//":
      return right === 0 ? raise("float floor division by zero") : floorQuotient(left, right);
    case "**":
      return power(left, right);
  }
}

/** Goes by the exact remainder, which is why `1 // 0.1` is 9. */
function floorQuotient(left: number, right: number): number {
  const remainder = left % right;
  const quotient = (left - remainder) / right - (remainder !== 0 && remainder < 0 !== right < 0 ? 1 : 0);
  if (quotient === 0) return 0 * (left / right);
  const floor = Math.floor(quotient);
  return quotient - floor > 0.5 ? floor + 1 : floor;
}

function power(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  if (!Number.isFinite(base) || !Number.isFinite(exponent)) return base ** exponent;
  if (base === 0) return exponent < 0 ? raise("0.0 cannot be raised to a negative power") : base ** exponent;
  if (base < 0 && !Number.isInteger(exponent)) {
    raise("float() argument must be a string or a real number, not 'complex'");
  }
  const rough = base ** exponent;
  if (!Number.isFinite(rough)) raise("(34, 'Numerical result out of range')");
  // JavaScript's power often misses by a last digit where C's does not, and a large result shows that digit.
  return rough === 0 ? rough : Math.sign(rough) * nearestPower(Math.abs(base), exponent);
}
