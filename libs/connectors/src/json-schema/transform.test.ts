import { Script } from 'node:vm';
import { expect, jest, test } from '@jest/globals';
import { decode } from '@tahini/entity';
import { answering, apply, problemOf, serve } from '../../test/harness';
import { jsonSchemaTransform } from './transform';

const validate = async (config, entity, context?) =>
  (await apply(jsonSchemaTransform, config, [entity], context))[0][0];

test('an entity is marked, and gets messages only if it is invalid', async () => {
  const schema = { required: ['name', 'constructor'] };
  const whole = { name: 'Vika', constructor: 'x' };

  expect(await validate({ schema }, whole)).toEqual({ ...whole, valid: true });
  expect(await validate({ schema, key_valid: 'ok', key_errors: 'why' }, { _id: '1' })).toEqual({
    _id: '1',
    ok: false,
    why: ["'name' is a required property", "'constructor' is a required property"],
  });
});

test.each([
  [{ type: ['string', 'null'] }, 'true', "True is not of type 'string', 'null'"],
  [{ enum: ['a', null] }, '"it\'s"', `"it's" is not one of ['a', None]`],
  [{ minimum: 2 }, '"~f1.5"', '1.5 is less than the minimum of 2'],
  [{ maximum: 2, exclusiveMaximum: true }, '2', '2 is greater than or equal to the maximum of 2'],
  [{ items: [{ const: 1 }] }, '[2]', '1 was expected'],
  [{ prefixItems: [{ maxLength: 1 }] }, '["ab"]', "'ab' is too long"],
  [{ pattern: '^(?!0)\\d\\-' }, '"0-"', "'0-' does not match '^(?!0)\\\\d\\\\-'"],
  [{ multipleOf: 0.01 }, '0.015', '0.015 is not a multiple of 0.01'],
  [{ multipleOf: 0.01 }, '"~f19.99"', undefined],
  [{ type: 'integer' }, '9007199254740993', undefined],
  [{ type: 'string', pattern: '^2024', format: 'email' }, '"~t2024-02-29T00:00:00Z"', undefined],
])('%j says of %s: %s', async (a, value, message) => {
  const { errors } = await validate({ schema: { properties: { a } } }, { a: decode(value) });

  expect(errors).toEqual(message && [message]);
});

test.each([
  'draft-04/schema#',
  'draft-06/schema#',
  'draft-07/schema',
  'draft/2019-09/schema',
  'draft/2020-12/schema',
])('a schema of %s is used', async (draft) => {
  const schema = { $schema: `https://json-schema.org/${draft}`, $async: true, required: ['a'] };

  expect(await validate({ schema }, {})).toMatchObject({ valid: false });
});

test("the hub's own fields count only where the schema names them", async () => {
  const schema = { properties: { _id: { minLength: 2 } }, additionalProperties: false };

  expect((await validate({ schema }, { _id: '1', _updated: 5 })).errors).toEqual(["'1' is too short"]);
});

test('a schema is fetched through the system', async () => {
  await using api = await serve(answering('\uFEFF{"required": ["a"]}'));
  const system = { base_url: api.url };

  expect(await validate({ schema_url: 'dock.json' }, {}, { system })).toMatchObject({ valid: false });
  expect(api.requests).toMatchObject([{ url: '/dock.json' }]);
});

test('a schema that cannot be used is refused, and no other document is fetched', async () => {
  await using api = await serve(answering('<html>'));
  const messageFor = async (config) => (await problemOf(validate(config, {}))).message;

  expect(await messageFor({ schema: { type: 'text' } })).toContain('data/type must be');
  expect(await messageFor({ schema: { $ref: api.url } })).toContain("can't resolve reference");
  expect(api.requests).toEqual([]);
  expect(await messageFor({ schema_url: api.url })).toContain('is not a JSON object');
  expect(await messageFor({ schema_url: 'a.json' })).toContain('set "system"');
});

test('a pattern that would never end is stopped', async () => {
  const schema = { properties: { a: { pattern: '^(a+)+$' } } };
  // The limit is cut to a fiftieth, since the whole of it is spent computing.
  const { runInContext } = Script.prototype;
  const hurried = jest
    .spyOn(Script.prototype, 'runInContext')
    .mockImplementation(function (context, options) {
      return runInContext.call(
        this,
        context,
        options?.timeout ? { ...options, timeout: options.timeout / 50 } : options,
      );
    });

  expect((await problemOf(validate({ schema }, { a: `${'a'.repeat(60)}b` }))).code).toBe(
    'json-schema-too-slow',
  );
  hurried.mockRestore();
});
