// Lists the terms of every package that the hub or the studio ships, from the lock file and the packages' own files.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const read = (file) => readFileSync(file, 'utf8');

function textIn(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map(({ name }) => read(join(folder, name)).trim())
    .join('\n\n');
}

const foldersIn = (root, folder) => readdirSync(join(root, folder)).map((name) => join(root, folder, name));

/** What is bundled is among the development dependencies: those that the source imports. */
function importsOfSource(root) {
  const sources = ['apps', 'libs', 'services']
    .flatMap((each) => foldersIn(root, each))
    .map((each) => join(each, 'src'));
  return [...sources, join(root, 'plugins')]
    .filter((source) => existsSync(source))
    .flatMap((source) => readdirSync(source, { recursive: true }).map((file) => join(source, file)))
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
    .flatMap((file) => [...read(file).matchAll(/(?:from|import)[ (]'((?:@[\w-]+\/)?\w[\w.-]*)/g)])
    .map(([, name]) => name);
}

/** Other packages import these, and leave it to their user to install them. */
const PEERS = ['@apollo/subgraph', '@as-integrations/fastify', '@fastify/static', 'react-dom', 'rxjs'];

export function licencesOf(root) {
  const { packages } = JSON.parse(read(join(root, 'package-lock.json')));
  const shipped = new Set();
  function add(name, from) {
    const path = join(from, 'node_modules', name);
    if (!packages[path]) return from && add(name, from.replace(/\/?node_modules\/(@[^/]+\/)?[^/]+$/, ''));
    // The lock also has the builds for other platforms.
    if (shipped.has(path) || !existsSync(join(root, path))) return;
    shipped.add(path);
    const { dependencies, optionalDependencies, dev } = packages[path];
    for (const each of Object.keys({ ...dependencies, ...(!dev && optionalDependencies) })) add(each, path);
  }
  for (const name of [...Object.keys(packages[''].dependencies), ...PEERS, ...importsOfSource(root)])
    add(name, '');
  const byName = new Map(
    [...shipped].map((path) => {
      const { name, version, license, licenses } = JSON.parse(read(join(root, path, 'package.json')));
      const terms = [license ?? licenses ?? 'See its text'].flat().map((each) => each.type ?? each);
      return [
        `${name} ${version}`,
        { name, version, licence: terms.join(' OR '), text: textIn(join(root, path)) },
      ];
    }),
  );
  const { name, version, license } = packages[''];
  return {
    own: { name, version, licence: license, text: textIn(root) },
    dependencies: [...byName.keys()].sort().map((key) => byName.get(key)),
  };
}

export const writeLicences = (root, file) => writeFileSync(file, JSON.stringify(licencesOf(root)));
