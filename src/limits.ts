const KiB = 1024;
const MiB = 1024 * KiB;

/** Every bound on what a user, an agent or a tool can send. A test keeps docs/limits.md in step with this table. */
export const LIMITS = {
  requestBodyBytes: 1 * MiB,
  uploadBytes: 32 * MiB,
  jsonDepth: 64,
  requestsPerMinute: 60_000,
  pageSize: 200,
  activeJobs: 100,
  trialsPerJob: 10_000_000,
  cellsPerJob: 1_000,
  scenariosPerBenchmark: 10_000,
  concurrency: 10_000,
  turnsPerTrial: 1_000,
  callsPerTrial: 10_000,
  toolArgumentChars: 256 * KiB,
  toolResultChars: 1 * MiB,
  messageChars: 256 * KiB,
  transcriptChars: 8 * MiB,
  workspaceFiles: 1_000,
  workspaceFileChars: 512 * KiB,
  sandboxMemoryBytes: 48 * MiB,
  sandboxKeptBytes: 20 * MiB,
  sandboxStepsPerCall: 100_000_000,
  sandboxStepsPerLoad: 1_000_000_000,
  sandboxHostCalls: 1_000,
  bundleChars: 4 * MiB,
  bundleDescriptionChars: 8 * MiB,
  selfCheckTrials: 5_000,
} as const;
