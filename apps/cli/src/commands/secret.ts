import { text } from 'node:stream/consumers';
import { Hub, setSecrets, WHOLE_HUB } from '@tahini/engine';
import { COMMAND_CALLER_ID } from '@tahini/keys';
import { Problem } from '@tahini/problem';
import { countContents, type Store } from '@tahini/store';
import { findHubKey, loadHubKey } from '../hub/hub-key';
import { withStore } from '../hub/open-store';
import { say } from '../messages';

export interface SecretOptions {
  dataDir: string;
  system?: string;
}

/** A key made up here would seal a value that the hub cannot open, in place of one that it can. */
async function sealingKey(store: Store, dataDir: string): Promise<Buffer> {
  const key = await findHubKey(dataDir);
  if (key) return key;
  const { pipes, systems, accounts, secrets } = await countContents(store);
  if (pipes + systems + accounts + secrets === 0) return loadHubKey(dataDir);
  throw new Problem('no-hub-key', {
    kind: 'missing',
    problem: "The hub's key is not here, so nothing was stored.",
    remedy: "Name the hub's data folder with --data-dir, or set its TAHINI_KEY.",
  });
}

/** The value comes on standard input, since other users can see a command's arguments. */
export async function setSecret(name: string, { dataDir, system = WHOLE_HUB }: SecretOptions): Promise<void> {
  if (process.stdin.isTTY) say('Type the value, then Enter and Ctrl-D.');
  const value = (await text(process.stdin)).replace(/\r?\n$/, '');
  if (!value)
    throw new Problem('empty-secret', {
      problem: 'The value is empty.',
      remedy: 'Give it on standard input.',
    });
  await withStore(dataDir, async (store) => {
    const hub = new Hub({ store, key: await sealingKey(store, dataDir) });
    await setSecrets(hub, COMMAND_CALLER_ID, system, [[name, value]]);
  });
}
