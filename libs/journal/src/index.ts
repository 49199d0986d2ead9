export { isJournaled, journal, setUpJournal, tell } from './journal';
export type { Level } from './journal';
