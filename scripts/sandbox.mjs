// Builds the sandbox's generated parts. docs/sandbox.md says why the engine is rewritten.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { meter } from "./meter-wasm.mjs";

const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

function meteredEngine() {
  return meter(readFileSync(createRequire(import.meta.url).resolve("@jitl/quickjs-wasmfile-release-sync/wasm")));
}

/** Writes the engine that the Worker imports. */
export async function buildSandbox() {
  writeFileSync(inPackage("src/sources/sandbox/quickjs.wasm"), meteredEngine());
}

/** A Vite plugin that gives tests in Node the engine as workerd does: as a compiled module. */
export function sandboxEngine() {
  const id = "\0quickjs-engine";
  return {
    name: "sandbox-engine",
    enforce: "pre",
    resolveId: (source) => (source === "./quickjs.wasm" ? id : undefined),
    load: (wanted) =>
      wanted === id
        ? `export default new WebAssembly.Module(Buffer.from("${meteredEngine().toString("base64")}", "base64"));`
        : undefined,
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildSandbox();
