/** In the order in which they act. */
export const COMPANIONS: Companion[] = [
  workersCompanion,
  toolRelay,
  evolutionCompanion,
  exportCompanion,
  dashboardCompanion,
];
