import { COMMAND_CALLER_ID } from '@tahini/keys';
import { appendLogEntry, changeNetworkSettings, readNetworkSettings } from '@tahini/store';
import { requireHub, withStore } from '../hub/open-store';

export interface NetworkOptions {
  dataDir: string;
  clearCallers?: boolean;
}

export async function network({ dataDir, clearCallers }: NetworkOptions): Promise<void> {
  await requireHub(dataDir);
  await withStore(dataDir, async (store) => {
    if (clearCallers) {
      await store.transaction(async (tx) => {
        await changeNetworkSettings(tx, { allowedCallers: [] });
        const message = 'Emptied the allow list for callers.';
        await appendLogEntry(tx, { kind: 'audit', path: 'network', message, accountId: COMMAND_CALLER_ID });
      });
    }
    console.log(JSON.stringify(await readNetworkSettings(store), null, 2));
  });
}
