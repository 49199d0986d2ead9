import { follower } from '../hub.mjs';
import { seconds } from '../measure.mjs';

/** The page is open and has this before the time begins. */
const action = (path, ready, act) => async (hub) => {
  const { studio } = hub;
  await studio.go(path);
  await studio.page.locator(ready).first().waitFor();
  return seconds(() => act(studio, studio.page));
};
const PIPES = 'table[aria-label="Pipes"] tbody tr[aria-rowindex]';

export const changes = {
  'filter the pipes': action('/pipes', PIPES, async (studio, page) => {
    await page.getByRole('searchbox').fill('share-0');
    await studio.see('share-0', studio.table('Pipes'));
  }),
  'create a pipe': action('/new/pipe', '.cm-line', async (studio) => {
    await studio.write(follower('drawn', 'collect-0'));
    await studio.editor.press('ControlOrMeta+s');
    await studio.seeHeading('drawn');
  }),
  'start a pipe, and see its run': action('/pipes/badges', '[role=log] [data-kind]', async (studio) => {
    const runs = studio.table('Runs').getByText('By hand');
    const count = await runs.count();
    await studio.press('Start');
    await runs.nth(count).waitFor();
  }),
  'search a dataset': action('/datasets/orders', '[aria-label=Entities] a', async (studio, page) => {
    await page.getByRole('searchbox', { name: 'Search entities' }).fill('order-00000007');
    await studio.see('order-00000007', page.getByLabel('Entities', { exact: true }));
  }),
};
