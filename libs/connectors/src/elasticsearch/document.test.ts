import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { contentBytes, decode, decodeStored, JsonWriter, parsed, unparsed } from '@tahini/entity';
import { writeDocument } from './document';

const documentOf = (entity) => writeDocument(new JsonWriter('plain'), entity).takeText();

test('an unparsed entity gives the document, and the entity, that parsing gives', () => {
  const fields = fc.dictionary(
    fc.constantFrom('a', 'ø', 'z', 'a', 'b', 'Name', '$index', '', '10', '`'),
    fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('~f1.50', '~:a:b', { _id: 'a', $x: 1 })),
    { maxKeys: 3 },
  );
  const ids = fc.constantFrom('a', '', 'ø🚲', 'a",', '~:a', 'a\n');
  let shortcuts = 0;
  fc.assert(
    fc.property(ids, fields, (_id, given) => {
      const stored = contentBytes({ ...decode(JSON.stringify(given)), _id });
      const entity = unparsed(JSON.stringify(_id).slice(1, -1), stored);
      if (!entity) return;
      shortcuts++;
      expect(entity.$index).toBe(decodeStored(stored).$index);
      expect(documentOf(entity)).toBe(documentOf(decodeStored(stored)));
      expect(parsed({ ...entity, _updated: 1 })).toStrictEqual({ ...decodeStored(stored), _updated: 1 });
    }),
    { seed: 3, numRuns: 1000 },
  );
  expect(shortcuts).toBeGreaterThan(100);
});

test('a document has neither tags nor reserved fields', () => {
  const entity = decode('{"_id":"a","$index":"b","price":"~f1.50","of":{"_id":"~:c:d"}}');

  expect(documentOf(entity)).toBe('{"price":1.50,"of":{"_id":"c:d"}}');
});
