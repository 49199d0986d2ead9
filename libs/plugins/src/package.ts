import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join, relative, resolve } from 'node:path';
import { parseJson, readTextFile } from '@tahini/config';
import { didYouMean, messageOf, Problem } from '@tahini/problem';
import { type JsonObject, type Manifest, manifestSchema, SDK_VERSION, z } from '@tahini/sdk';
import { optionsOf } from './options';
import type { Place } from './places';

const MAX_ICON_BYTES = 256 * 1024;

export const KINDS = ['nodes', 'sources', 'transforms', 'sinks', 'functions'] as const;
export type Kind = (typeof KINDS)[number];

/** All that is known of a plugin without running it. */
export interface PluginPackage {
  place: Place;
  name: string;
  version?: string;
  description?: string;
  /** The path of its module. */
  main: string;
  manifest: Manifest;
  /** The manifest's, under the administrator's. Variables and secrets are only named. */
  properties: JsonObject;
  /** SVG text, by the file's name in the manifest. */
  icons: ReadonlyMap<string, string>;
}

const packageSchema = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  description: z.string().optional(),
  main: z.string().default('index.js'),
  tahini: manifestSchema,
});

/** `name` is what the failure is listed under. */
export const cannotLoad = (problem: string, remedy?: string, name?: string): Problem =>
  new Problem('plugin-not-loaded', { problem, remedy, extra: { name } });

export const declared = (manifest: Manifest, kind: Kind): string[] =>
  kind === 'nodes' ? manifest.nodes.map(({ type }) => type) : manifest[kind];

async function readObject(file: string): Promise<JsonObject | undefined> {
  if (!existsSync(file)) return undefined;
  const text = await readTextFile(file, basename(file));
  if (parseJson({ text, file: basename(file) }).type === 'object') return JSON.parse(text) as JsonObject;
  throw cannotLoad(`${basename(file)} is not a JSON object.`);
}

function explain(issue: z.core.$ZodIssue): string {
  const where = z.core.toDotPath(issue.path);
  if (issue.code !== 'unrecognized_keys') return `${where}: ${issue.message.replace(/\.?$/, '.')}`;
  const hint = issue.path.length === 1 && didYouMean(issue.keys[0]!, Object.keys(manifestSchema.shape));
  return `${where} cannot have "${issue.keys.join('", "')}". ${hint || ''}`.trim();
}

function checkManifest(manifest: Manifest): void {
  const { id, system, nodes } = manifest;
  for (const kind of KINDS) {
    for (const [at, name] of declared(manifest, kind).entries()) {
      if (!new RegExp(`^${id}\\.[\\w-]+$`).test(name))
        throw cannotLoad(`"${name}" cannot be among its ${kind}.`, `Write "${id}." and then one word.`);
      if (declared(manifest, kind).indexOf(name) < at)
        throw cannotLoad(`"${name}" is twice among its ${kind}.`);
    }
  }
  if (system) optionsOf(system, 'its system');
  for (const { type, config } of nodes) optionsOf(config, `"${type}"`);
}

async function readIcon(folder: string, file: string): Promise<[string, string]> {
  const path = resolve(folder, file);
  if (relative(folder, path).startsWith('..')) throw cannotLoad(`The icon ${file} is outside its folder.`);
  const bytes = await readFile(path).catch(() =>
    Promise.reject(cannotLoad(`The icon ${file} cannot be read.`)),
  );
  if (bytes.length > MAX_ICON_BYTES) throw cannotLoad(`The icon ${file} is larger than 256 KiB.`);
  if (!bytes.includes('<svg')) throw cannotLoad(`The icon ${file} is not SVG.`);
  return [file, bytes.toString()];
}

async function readProperties({ propertyFolders }: Place, { id, properties }: Manifest): Promise<JsonObject> {
  for (const folder of propertyFolders) {
    const given = await readObject(join(folder, `${id}.properties.json`));
    if (given) return { ...properties, ...given };
  }
  return properties;
}

export async function readPackage(place: Place): Promise<PluginPackage> {
  const { folder } = place;
  const json = await readObject(join(folder, 'package.json'));
  if (!json) throw cannotLoad('It has no package.json.', 'If it is an npm package, run "npm install".');
  const { id, sdk } = Object(json.tahini) as JsonObject;
  const name = [id, json.name].find((each) => typeof each === 'string');
  try {
    if (!json.tahini) throw cannotLoad('Its package.json has no manifest under "tahini".');
    if (typeof sdk === 'number' && sdk !== SDK_VERSION) {
      const remedy = sdk > SDK_VERSION ? 'Upgrade Tahini.' : 'Upgrade the plugin.';
      throw cannotLoad(
        `It wants version ${sdk} of the SDK, and this hub has version ${SDK_VERSION}.`,
        remedy,
      );
    }
    const { data, error } = packageSchema.safeParse(json);
    if (error) throw cannotLoad(`Its package.json is not valid. ${error.issues.map(explain).join(' ')}`);
    const { tahini: manifest, main, ...about } = data;
    checkManifest(manifest);
    const files = new Set([manifest, ...manifest.nodes].flatMap(({ icon }) => icon ?? []));
    return {
      ...about,
      place,
      name: about.name ?? manifest.id,
      main: resolve(folder, main),
      manifest,
      properties: await readProperties(place, manifest),
      icons: new Map(await Promise.all(Array.from(files, (file) => readIcon(folder, file)))),
    };
  } catch (error) {
    throw cannotLoad(messageOf(error), undefined, name);
  }
}
