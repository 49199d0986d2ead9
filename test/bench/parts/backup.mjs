// Backup and restore of one large dataset, beside Postgres's own tools with the same compression.
import { execFile } from 'node:child_process';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { compile } from '../../../scripts/setup.mjs';
import { generate } from '../generate.mjs';
import { filePipe, writeConfigs } from '../hub.mjs';
import { repeat, seconds } from '../measure.mjs';
import { withPostgres } from '../postgres.mjs';
import { withCommas } from '../report.mjs';
import { runPipes, summaryOfDataset, tahini } from '../tahini.mjs';

/** Times one of the programs beside the server's. Gives nothing if it is not there. */
async function peer(dataDir, name, ...args) {
  const { findPrivatePostgres } = await import(pathToFileURL(await compile('libs/launcher/src/index.ts')));
  const program = join(dirname(realpathSync((await findPrivatePostgres(dataDir)).file)), name);
  return existsSync(program) ? { [name]: await seconds(() => promisify(execFile)(program, args)) } : {};
}

export async function backup({ folder, rows, rounds, report }) {
  const [file, dump, servers] = ['hub.backup', 'hub.dump', 'servers'].map((name) => join(folder, name));
  const [saving, restoring] = ['backup', 'restore'].map((name) => `\`tahini ${name}\`, ${withCommas(rows)}`);
  generate('orders', rows, join(folder, 'orders.jsonl'));
  writeConfigs(folder, [filePipe('orders', 'orders.jsonl')]);

  await withPostgres(servers, async ({ withDatabase }) => {
    const hubAt = (url, name) => ({ dataDir: join(folder, `.${name}`), env: { DATABASE_URL: url } });
    async function timed(command, { dataDir, env }) {
      const { wall, memory } = await tahini([command, file, '--data-dir', dataDir], { env });
      return { tahini: wall, memory };
    }

    await withDatabase(async ({ url, settle }) => {
      const hub = hubAt(url, 'original');
      await runPipes(folder, ['orders'], hub);
      await settle();
      report.agree(restoring, 'the original', await summaryOfDataset('orders', hub));
      await repeat(rounds, async () => {
        const other = await peer(servers, 'pg_dump', '-Fc', '-Z1', '-f', dump, url);
        report.add(saving, { ...(await timed('backup', hub)), ...other }, { entities: rows });
      });
      report.add(`${saving}: the file`, { tahini: statSync(file).size }, { unit: 'MB' });
    });
    await repeat(rounds, async (round) => {
      let other;
      await withDatabase(
        async ({ url }) => (other = await peer(servers, 'pg_restore', '-1', '-d', url, dump)),
      );
      await withDatabase(async ({ url }) => {
        const hub = hubAt(url, `copy-${round}`);
        report.add(restoring, { ...(await timed('restore', hub)), ...other }, { entities: rows });
        report.agree(restoring, 'the copy', await summaryOfDataset('orders', hub));
      });
    });
  });
}
