import { open } from 'node:fs/promises';
import { readTransformFile } from '@tahini/config';
import { addedFunctionsIn, type Environment, MemoryDatasets } from '@tahini/dtl';
import { encode, type Entity, readEntities } from '@tahini/entity';
import { messageOf, Problem } from '@tahini/problem';
import { writeOutput } from '../output';
import { startProgress } from '../progress';
import { loadPluginFunctions, projectOf } from './plugin-functions';
import { type Chain, type ChainRecipe, isPure, type Output, transformBytes } from './transform-chain';
import { CHUNK_BYTES } from './transform-piece';
import { transformOnThreads } from './transform-threads';

const warn = (message: string): void => console.error(`Warning: ${message}`);

export async function transform(
  config: string,
  file = '-',
  datasetFiles = new Map<string, string>(),
): Promise<void> {
  await loadPluginFunctions(projectOf(config));
  const steps = await readTransformFile(config, (warning) => warn(warning.message));
  const chain = steps.map(({ compiled, path }) => ({ compiled, at: { file: config, path } }));
  const recipe = steps.map(({ rules, options }, at) => ({
    rules: encode(rules),
    options,
    at: chain[at]!.at,
  }));
  const joined = new Set(steps.flatMap(({ compiled }) => compiled.indexes.map(({ dataset }) => dataset)));
  const environment = { datasets: await loadDatasets(datasetFiles, joined) };
  // The threads load no plugins.
  const isBuiltIn = recipe.every(({ rules }) => addedFunctionsIn(rules).length === 0);

  const outputs =
    file === '-'
      ? transformBytes(chain, environment, process.stdin)
      : transformFile(
          file,
          chain,
          environment,
          isPure(chain) && isBuiltIn && joined.size === 0 ? recipe : undefined,
        );
  try {
    await writeOutput(withProgress(outputs));
  } catch (error) {
    throw inFile(error, file === '-' ? 'standard input' : file);
  }
}

/** With a recipe, threads take as much of the file as they can. */
async function* transformFile(
  file: string,
  chain: Chain,
  environment: Environment,
  recipe?: ChainRecipe,
): AsyncGenerator<Output, void> {
  await using handle = await open(file);
  const before = recipe && (yield* transformOnThreads(recipe, handle.fd));
  // A pipe, such as a shell's <(...), cannot be told where to start.
  const bytes = handle.createReadStream({ start: before?.bytes || undefined, highWaterMark: CHUNK_BYTES });
  yield* transformBytes(chain, environment, bytes, before);
}

async function* withProgress(outputs: AsyncIterable<Output>): AsyncGenerator<Output['lines'], void> {
  const progress = startProgress();
  let count = 0;
  try {
    for await (const { lines, entitiesRead } of outputs) {
      if (process.stdout.isTTY) progress.clear();
      yield lines;
      count += entitiesRead;
      if (process.stderr.isTTY) progress.update(`${count.toLocaleString('en')} entities read`);
    }
  } finally {
    progress.clear();
  }
}

async function loadDatasets(files: Map<string, string>, joined: Set<string>): Promise<MemoryDatasets> {
  for (const id of joined) {
    if (!files.has(id))
      warn(`The rules join "${id}", which is empty here. Give it with --dataset ${id}=FILE.`);
  }
  const datasets: [string, Entity[]][] = [];
  for (const [id, file] of files) {
    if (!joined.has(id)) warn(`The rules join no dataset "${id}".`);
    const batches: Entity[][] = [];
    try {
      await using handle = await open(file);
      for await (const batch of readEntities(handle.createReadStream())) batches.push(batch);
    } catch (error) {
      throw inFile(error, file);
    }
    datasets.push([id, batches.flat()]);
  }
  return new MemoryDatasets(Object.fromEntries(datasets));
}

/** Names the file in a fault of reading it. A fault of the rules names the config already. */
function inFile(error: unknown, file: string): unknown {
  if (error instanceof Problem) return error.within({ file });
  const { syscall } = error as NodeJS.ErrnoException;
  if (syscall !== 'open' && syscall !== 'read') return error;
  const problem = `It cannot be read: ${messageOf(error)}.`;
  return new Problem('unreadable-file', { at: { file }, problem, remedy: 'Check its path and permissions.' });
}
