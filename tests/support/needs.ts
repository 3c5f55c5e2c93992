/** Whether tests that need `what` can run. Without it they are skipped, or fail under SEATRIAL_TEST_ALL. */
export function needs(what, found, remedy) {
  if (found) return true;
  if (process.env.SEATRIAL_TEST_ALL) throw new Error(`These tests need ${what}. ${remedy}`);
  console.warn(`Skipping the tests that need ${what}. ${remedy}`);
  return false;
}
