import { defineConfig } from "vitest/config";
import { sandboxEngine } from "./scripts/sandbox.mjs";

export default defineConfig({
  plugins: [sandboxEngine()],
  test: {
    include: ["tests/**/*.test.ts"],
    globalSetup: "tests/support/set-up.ts",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
