import { existsSync } from 'node:fs';
import { join, dirname } from 'node:path';
import { expect, test } from '@jest/globals';
import { buildSchema, parse, validate } from 'graphql';
import { Catalog, splitConfigs, summarise } from '@tahini/config';
import { connectors } from '@tahini/connectors';
import { OpenApiController } from '@tahini/gateway';
import { blocksOf, checkout, expectPage, manualPages, readText } from '@tahini/testing';
import { commandPage, graphqlPage, leavesOf, restPage } from './reference-pages';

process.env.TAHINI_VERSION = '0';
const { tahini } = await import('../src/program');
const api = await new OpenApiController().document();
const schema = buildSchema(readText('services/gateway/schema.graphql'));

const pages = manualPages();
const blocks = (language) => pages.flatMap(blocksOf).filter((block) => block.language === language);
const found = (language, pattern) =>
  blocks(language).flatMap(({ page, code }) =>
    Array.from(code.matchAll(pattern), ([, text]) => ({ page, text })),
  );

/** `faultsOf` gives what is wrong with an example. There must be some examples, or the search for them is broken. */
function expectSound(examples, faultsOf) {
  expect(examples.length).toBeGreaterThan(3);
  expect(examples.flatMap((each) => faultsOf(each).map((fault) => `${each.page}: ${fault}`))).toEqual([]);
}

test.each([
  ['command.md', () => commandPage(tahini)],
  ['rest.md', () => restPage(api)],
  ['graphql.md', () => graphqlPage(schema)],
])('%s is up to date', (name, write) => expectPage(name, write()));

test('each link leads to a file, and to a heading that it has', () => {
  const anchorsOf = (file) =>
    Array.from(readText(file).matchAll(/^#+ (.*)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = pages.flatMap((page) =>
    Array.from(readText(page).matchAll(/\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)/g), ([, path, anchor]) => ({
      page,
      file: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expectSound(links, ({ file, anchor }) =>
    existsSync(new URL(file, checkout)) && (!anchor || anchorsOf(file).includes(anchor))
      ? []
      : [`${file}#${anchor}`],
  );
  expect(pages.filter((page) => page !== 'README.md' && !links.some(({ file }) => file === page))).toEqual(
    [],
  );
});

test('the command takes each call as it is written', () => {
  // Without an action, the arguments are read and nothing is done.
  for (const command of leavesOf(tahini))
    command.action(() => undefined).configureOutput({ writeErr: () => undefined });
  expectSound(found('sh', /(?:^|\(|[^U] )tahini ([a-z][^#&|>)\n]*)/gm), ({ text }) => {
    try {
      tahini.parse(text.trim().split(/ +/), { from: 'user' });
      return [];
    } catch (error) {
      return [`${text}: ${error.message}`];
    }
  });
});

test('each curl of the hub has a route, with its parameters', () => {
  expectSound(found('sh', /:9042(\/[^\s'"]+)/g), ({ text }) => {
    const { pathname, searchParams } = new URL(text, 'http://hub');
    const isRight = Object.entries(api.paths).some(
      ([path, { get }]) =>
        new RegExp(`^(/api)?${path.replace(/\{\w+\}/g, '[^/]+')}$`).test(pathname) &&
        (path.includes('/proxy/') ||
          [...searchParams.keys()].every((key) => get.parameters.some(({ name }) => name === key))),
    );
    return isRight ? [] : [text];
  });
});

test('each GraphQL operation is valid', () => {
  expectSound(blocks('graphql'), ({ code }) => validate(schema, parse(code)).map(({ message }) => message));
});

test('each config can be saved, and uses no key that is unknown or unsupported', () => {
  // An example need not show the systems, pipes and plugins that it names.
  const isAboutOthers = ({ code }) =>
    /^(missing-|unwritten-|unused-parameter|unsupported-step|unknown-(system|dataset|pipe|runset|working-set|mapping))/.test(
      code,
    );
  const configs = blocks('json').filter(({ code }) => /^[[{\s]*"_id".*"type"/s.test(code));
  expectSound(configs, ({ code }) => {
    const documents = splitConfigs({ text: code });
    const catalog = new Catalog({ documents, variables: new Map() }, connectors);
    const findings = documents.flatMap((document) => catalog.findingsOf(document));
    return findings
      .filter((finding) => !isAboutOthers(finding))
      .map((each) => `${each.code} ${summarise(each).message}`);
  });
});
