/** For a pattern that a user has written: it is RE2's, so no text makes it slow. Throws if it is not valid. */
export async function linearPattern(source: string): Promise<{ matchesWhole(text: string): boolean }> {
  const pattern = (await import('re2js')).RE2JS.compile(source);
  return { matchesWhole: (text) => pattern.matches(text) };
}
