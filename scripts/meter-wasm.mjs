// Rewrites a WebAssembly module so that it counts its own work, and traps when its allowance is spent.
// The binary format is in chapter 5 of the WebAssembly specification.

const SECTION = { global: 6, export: 7, code: 10 };
const [LOOP, PREFIX, MEMORY_COPY, MEMORY_FILL] = [0x03, 0xfc, 10, 11];
const [GET, SET, CONST, SUB, SHIFT_RIGHT, LESS] = [0x23, 0x24, 0x41, 0x6b, 0x76, 0x48];
const [IF, NO_RESULT, TRAP, END, I32, MUTABLE, GLOBAL] = [0x04, 0x40, 0x00, 0x0b, 0x7f, 0x01, 0x03];
/** A bulk copy or fill costs a step for every 2 ** this many bytes. */
const BYTES_PER_STEP_LOG2 = 4;

class Reader {
  at = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  get done() {
    return this.at >= this.bytes.length;
  }

  byte() {
    return this.bytes[this.at++];
  }

  /** An LEB128 number. A signed one is skipped rightly, though its value comes out wrong. */
  number() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  take(count = this.bytes.length - this.at) {
    this.at += count;
    return this.bytes.subarray(this.at - count, this.at);
  }
}

const encoded = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...encoded(number >>> 7)]);
const joined = (parts) => Buffer.concat(parts.map((part) => (Array.isArray(part) ? Buffer.from(part) : part)));
const sized = (bytes) => joined([encoded(bytes.length), bytes]);
const within = (opcode, low, high) => opcode >= low && opcode <= high;

/** Moves past an instruction's operands. An instruction from outside WebAssembly 2.0's scalar set is refused. */
function skipOperands(reader, opcode) {
  const numbers = (count) => {
    for (let left = count; left > 0; left--) reader.number();
  };
  if ([0x00, 0x01, 0x05, 0x0b, 0x0f, 0x1a, 0x1b].includes(opcode) || within(opcode, 0x45, 0xc4)) return;
  if ([0x02, 0x03, 0x04, 0x0c, 0x0d, 0x10].includes(opcode) || within(opcode, 0x20, 0x26)) numbers(1);
  else if (within(opcode, 0x3f, 0x42)) numbers(1);
  else if (opcode === 0x11 || within(opcode, 0x28, 0x3e)) numbers(2);
  else if (opcode === 0x0e) numbers(reader.number() + 1);
  else if (opcode === 0x43) reader.take(4);
  else if (opcode === 0x44) reader.take(8);
  else if (opcode === PREFIX) {
    const second = reader.number();
    if (second === MEMORY_COPY) numbers(2);
    else if (second === MEMORY_FILL) numbers(1);
    else if (second > 7) throw new Error(`Cannot meter the instruction 0xfc ${second}.`);
  } else throw new Error(`Cannot meter the instruction 0x${opcode.toString(16)}.`);
}

function meteredBody(body, steps, scratch) {
  const stopWhenSpent = [GET, steps, CONST, 0, LESS, IF, NO_RESULT, TRAP, END];
  const perTurn = [GET, steps, CONST, 1, SUB, SET, steps, ...stopWhenSpent];
  // The length is on top of the stack, and is put back there.
  const charge = [GET, steps, GET, scratch, CONST, BYTES_PER_STEP_LOG2, SHIFT_RIGHT, SUB, SET, steps];
  const perByte = [SET, scratch, ...charge, ...stopWhenSpent, GET, scratch];

  const reader = new Reader(body);
  for (let locals = reader.number(); locals > 0; locals--) {
    reader.number();
    reader.byte();
  }
  const parts = [];
  let copied = 0;
  const insertHere = (instructions) => {
    parts.push(body.subarray(copied, reader.at), instructions);
    copied = reader.at;
  };
  while (!reader.done) {
    if (body[reader.at] === PREFIX && [MEMORY_COPY, MEMORY_FILL].includes(body[reader.at + 1])) insertHere(perByte);
    const opcode = reader.byte();
    skipOperands(reader, opcode);
    if (opcode === LOOP) insertHere(perTurn);
  }
  insertHere([]);
  return joined(parts);
}

/**
 * Meters a module whose one global is its stack pointer. The result exports that as `stack`, and as `steps` a counter
 * that starts full and falls by one at every turn of every loop.
 */
export function meter(wasm) {
  const [stack, steps, scratch] = [0, 1, 2];
  const counter = [I32, MUTABLE, CONST, ...encoded(2 ** 31 - 1), END];
  const exported = (name, index) => joined([sized(Buffer.from(name)), [GLOBAL, index]]);
  const rewrite = {
    [SECTION.global](section, count) {
      if (count !== 1) throw new Error(`Expected one global, the stack pointer, and found ${count}.`);
      return [encoded(count + 2), section.take(), counter, counter];
    },
    [SECTION.export]: (section, count) => [
      encoded(count + 2),
      section.take(),
      exported("stack", stack),
      exported("steps", steps),
    ],
    [SECTION.code]: (section, count) => [
      encoded(count),
      ...Array.from({ length: count }, () => sized(meteredBody(section.take(section.number()), steps, scratch))),
    ],
  };

  const reader = new Reader(wasm);
  const parts = [reader.take(8)];
  while (!reader.done) {
    const id = reader.byte();
    const section = new Reader(reader.take(reader.number()));
    parts.push([id], sized(rewrite[id] ? joined(rewrite[id](section, section.number())) : section.bytes));
  }
  return joined(parts);
}
