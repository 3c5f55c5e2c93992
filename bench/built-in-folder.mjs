import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Writes a built-in benchmark into a folder as an author would have it, named `NAME-pushed`. */
export async function writeBuiltIn(name, folder) {
  const asPackage = {
    name: "as-package",
    setup: (builder) =>
      builder.onResolve({ filter: /benchmark\/index\.ts$/ }, () => ({ path: "seatrial", external: true })),
  };
  await build({
    stdin: {
      contents: `import { ${name} } from "./${name}/index.ts"; export default { ...${name}, name: "${name}-pushed" };`,
      resolveDir: fileURLToPath(new URL("../scenarios", import.meta.url)),
    },
    bundle: true,
    format: "esm",
    outfile: join(folder, "benchmark.js"),
    plugins: [asPackage],
  });
  return folder;
}
