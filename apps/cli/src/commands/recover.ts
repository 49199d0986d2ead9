import { recoverAccess } from '@tahini/auth';
import { requireHub, withStore } from '../hub/open-store';
import { say } from '../messages';

const DEFAULT_URL = 'http://127.0.0.1:9042';

export async function recover(email: string, { dataDir }: { dataDir: string }): Promise<void> {
  await requireHub(dataDir);
  const { hubUrl, path, hasTurnedPasswordsOn } = await withStore(dataDir, (store) =>
    recoverAccess(store, email),
  );
  if (hasTurnedPasswordsOn) say('Logging in with a password was off, and is now on.');
  if (!hubUrl)
    say(`The hub's address is not saved. If it is not ${DEFAULT_URL}, change the start of the link.`);
  say('Open this link within 24 hours, and choose a password:');
  console.log((hubUrl || DEFAULT_URL) + path);
}
