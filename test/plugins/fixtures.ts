/** The files of a plugin under plugins/. `body` is its module, which has the SDK's names at hand. */
export const pluginFiles = (id, manifest, body, folder = `plugins/${id}`) => ({
  [`${folder}/package.json`]: {
    name: id,
    version: '1.2.3',
    type: 'module',
    tahini: { sdk: 1, id, title: id, ...manifest },
  },
  [`${folder}/index.js`]: `
    import { defineFunction, definePlugin, definePublisher, defineSink, defineSource, defineTransform, Problem, valueParam, z } from 'tahini/sdk';
    const about = (type, config = {}) => ({ type, summary: 'For a test.', config: z.object(config), example: {} });
    const fn = (name, more) => defineFunction({ name, summary: 'For a test.', params: [valueParam('value')], examples: [], ...more });
    ${body}`,
});

/** A plugin whose source `ID.NAME` has each of these as the body of its `read`. */
export const sourcesPlugin = (id, reads, manifest = {}) =>
  pluginFiles(
    id,
    { sources: Object.keys(reads).map((name) => `${id}.${name}`), ...manifest },
    `export default definePlugin({ sources: [${Object.entries(reads).map(
      ([name, read]) => `defineSource({ ...about('${id}.${name}'), async *read(_, context) { ${read} } })`,
    )}] });`,
  );
