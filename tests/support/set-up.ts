import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Tests run the built package, as users do. SEATRIAL_TEST_BUILT says that dist/ is already up to date. */
export default function setUp() {
  if (!process.env.SEATRIAL_TEST_BUILT) execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
  const scratch = mkdtempSync(join(tmpdir(), "seatrial-tests-"));
  process.env.SEATRIAL_TEST_SCRATCH = scratch;
  return () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
