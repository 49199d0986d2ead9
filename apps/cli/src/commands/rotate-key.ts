import { rotateKey } from '@tahini/engine';
import { prepareNextKey } from '../hub/hub-key';
import { requireHub, withStore } from '../hub/open-store';
import { say } from '../messages';

/** The new key is on disk before anything is sealed with it, so after a crash a second call finishes the work. */
export async function rotateHubKey({ dataDir }: { dataDir: string }): Promise<void> {
  const key = await requireHub(dataDir);
  const next = await prepareNextKey(dataDir);
  const count = await withStore(dataDir, (store) => rotateKey(store, key, next.key), {
    name: 'tahini rotate-key',
  });
  say(count === undefined ? 'An earlier call had sealed everything anew.' : `Values sealed anew: ${count}.`);
  say(await next.putInPlace());
  say('Every token has ended. Earlier backups of the database still need the old key.');
}
