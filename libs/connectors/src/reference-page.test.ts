import { expect, test } from '@jest/globals';
import { expectPage } from '@tahini/testing';
import { connectors, referencePage } from '.';

test('the reference page is up to date', () => expectPage('connectors.md', referencePage(connectors)));

test.each(Object.values(connectors).flat())(
  '$type has a valid example and describes each option',
  ({ config, example, unsupported = [] }) => {
    const options = Object.keys(config.shape);

    expect(config.safeParse(example).error).toBeUndefined();
    expect(options).toEqual(expect.arrayContaining(Object.keys(example)));
    expect(options.filter((name) => !config.shape[name].description)).toEqual([]);
    expect(options.filter((name) => unsupported.includes(name))).toEqual([]);
  },
);
