/** The keys of Postgres's advisory locks. Two versions may run side by side during an upgrade, so none may change. */
export const LOCK = {
  migration: 7_284_001,
  upkeep: 7_284_002,
  runsets: 7_284_009,
  searchIndex: 7_284_011,
  mirrors: 7_284_031,
  indexTopics: 7_284_041,
} as const;
