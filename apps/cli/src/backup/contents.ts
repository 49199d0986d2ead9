import { countContents, type Queryable } from '@tahini/store';
import { counted } from '../messages';

export async function describeContents(db: Queryable): Promise<string> {
  const { pipes, systems, datasets, versions, accounts, secrets } = await countContents(db);
  return `${counted(pipes, 'pipe')}, ${counted(systems, 'system')}, ${counted(datasets, 'dataset')} with ${counted(versions, 'version')}, ${counted(accounts, 'account')} and ${counted(secrets, 'secret')}`;
}
