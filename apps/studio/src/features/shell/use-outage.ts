import { useEffect, useState } from 'react';

const healthyMs = 15_000;
const troubledMs = 2000;

async function askHealth(): Promise<string | undefined> {
  const response = await fetch('/api/health');
  return response.status === 503 ? ((await response.json()) as { message?: string }).message : undefined;
}

/** What the hub says is wrong with its servers or its disk. A hub that does not answer at all says nothing. */
export function useOutage(isConnected: boolean): string | undefined {
  const [outage, setOutage] = useState<string>();
  const isTroubled = !isConnected || outage !== undefined;

  useEffect(() => {
    const ask = (): void => {
      if (!document.hidden) void askHealth().then(setOutage, () => setOutage(undefined));
    };
    ask();
    const timer = setInterval(ask, isTroubled ? troubledMs : healthyMs);
    return () => clearInterval(timer);
  }, [isTroubled]);

  return outage;
}
