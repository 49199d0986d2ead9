/** The third was placed in February by the clock in Oslo. */
export const orders = [
  { _id: '1', number: 'A-1', amount: 0.1, at: '~t2026-01-05T10:00:00Z', seller: 'a', country: 'Norway' },
  { _id: '2', number: 'A-2', amount: '0.2', at: '2026-01-20', seller: 'b', country: 'Sweden' },
  { _id: '3', number: 'A-3', amount: -5, at: '~t2026-01-31T23:30:00Z', country: 'Finland' },
  { _id: '4', number: 'A-3', amount: '~f1000.50', at: '2026-04-01T12:00:00+02:00', country: 'Norway' },
  { _id: '5', number: ' ', amount: 7, at: '2026-04-02 08:00:00', country: 'Norway' },
  { _id: '6', number: 'xA-6', at: '2026-04-03', seller: '<nobody>' },
];
