let isWanted = false;

/** A plugin may leave a timer or a socket open, which would keep the process for ever. */
export function endWithCommand(): void {
  isWanted = true;
}

export function noteCommandEnded(): void {
  if (isWanted) process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}
