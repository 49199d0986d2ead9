// Three datasets of people become one. The outcome is compared with a merge written by hand.
import { cp, mkdir, readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { generate } from '../generate.mjs';
import { repeat } from '../measure.mjs';
import { withPostgres } from '../postgres.mjs';
import { summaryOfList } from '../summary.mjs';
import { runPipes, summaryOfDataset } from '../tahini.mjs';

const FIRST = 'Merge of three datasets';
const UPDATE = 'Merge update';
const INPUTS = ['crm', 'payroll', 'badges'];

const readRecords = async (file) =>
  (await readFile(file, 'utf8'))
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** As the strategy "compact" does: each field has the distinct values of the parts. */
function compact(parts) {
  const merged = { _id: parts[0]._id, $ids: parts.map(({ _id }) => `~:${_id}`) };
  for (const field of new Set(parts.flatMap(Object.keys))) {
    const values = [...new Set(parts.flatMap((part) => part[field] ?? []))];
    merged[field] ??= values.length === 1 ? values[0] : values;
  }
  return merged;
}

async function mergeByHand(files) {
  const [contacts, employees, badges] = await Promise.all(files.map(readRecords));
  const groups = [];
  const place = (record, group = groups[groups.push([]) - 1]) => (group.push(record), group);
  const byEmail = new Map(contacts.map((contact) => [contact.email, place(contact)]));
  const byNumber = new Map(
    employees.map((employee) => [employee.number, place(employee, byEmail.get(employee.mail.toLowerCase()))]),
  );
  for (const badge of badges) place(badge, byNumber.get(badge.employee));
  const { live, digest } = summaryOfList(groups.map(compact));
  return { live, digest };
}

export async function merge({ folder, rows, rounds, report }) {
  const project = join(folder, 'project');
  const fileOf = (name) => join(project, `data/${name}.jsonl`);
  await cp(new URL('../project', import.meta.url), project, { recursive: true });
  await mkdir(join(project, 'data'));
  for (const name of INPUTS)
    generate(name, rows, fileOf(name), name === 'payroll' ? fileOf('payroll-changed') : undefined);
  report.agree(FIRST, 'a merge by hand', await mergeByHand(INPUTS.map(fileOf)));
  report.agree(UPDATE, 'a merge by hand', await mergeByHand(INPUTS.with(1, 'payroll-changed').map(fileOf)));

  async function swapPayroll() {
    await rename(fileOf('payroll'), fileOf('other'));
    await rename(fileOf('payroll-changed'), fileOf('payroll'));
    await rename(fileOf('other'), fileOf('payroll-changed'));
  }

  async function round(database, isChecked) {
    const hub = { dataDir: join(folder, 'hub'), env: { DATABASE_URL: database.url } };
    async function step(work, inputs) {
      const { counts } = await runPipes(project, inputs, hub);
      await database.settle();
      const entities = inputs.reduce((sum, id) => sum + counts[id].written, 0);
      report.add(
        work,
        (await runPipes(project, ['people'], hub)).figures,
        work === FIRST ? { entities } : {},
      );
      if (!isChecked) return;
      const { live, digest } = await summaryOfDataset('people', hub);
      report.agree(work, 'Tahini', { live, digest });
    }
    await step(FIRST, INPUTS);
    await swapPayroll();
    await step(UPDATE, ['payroll']);
    await swapPayroll();
  }

  await withPostgres(join(folder, 'postgres'), ({ withDatabase }) =>
    repeat(rounds, (number) => withDatabase((database) => round(database, number === 0))),
  );
}
