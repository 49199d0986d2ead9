import { z } from 'zod';
import { bytes, flag, form, limit, type Operations, paging, sampling, text, whole } from './operation';
import * as is from './schemas';

const pull = { since: text('Only what comes after this `_updated`.'), limit };
const published = (format: string): string =>
  `GET /publishers/{id}/${format},/publishers/{id}/${format}/{filename}`;
const subset = text('Only entities that fit an equality, such as ["eq", "_S.kind", "ferry"].');
const uncommitted = flag('Reads what a circuit breaker holds.');

export const dataOperations: Operations = {
  'GET /datasets': { summary: 'Every dataset.', gives: z.array(is.Dataset) },
  'GET /datasets/{id}': { summary: 'A dataset and its counts.', gives: is.Dataset },
  'POST /datasets/{id}': {
    summary: 'Compacts a dataset, or resets its circuit breaker.',
    body: form({ operation: z.enum(['compact', 'commit-circuit-breaker', 'rollback-circuit-breaker']) }),
    gives: is.Dataset,
  },
  'DELETE /datasets/{id}': { summary: 'Deletes a dataset with all its versions.', gives: is.Nothing },
  'GET /datasets/{id}/entities': {
    summary: 'Streams versions in the order of their offsets, with the headers of JSON Pull.',
    query: {
      ...paging,
      history: flag('With false, only the latest version of each entity.'),
      deleted: flag('With false, and history false, no deleted entities.'),
      populated: flag('Answers 404 until the dataset has held a complete read.'),
      at: text('The dataset as it was at this time. Then history and deleted are false by default.'),
      uncommitted,
      subset,
    },
    gives: z.array(is.Version),
  },
  'POST /datasets/{id}/entities': {
    summary: 'Writes entities straight to a dataset.',
    query: { force: flag('Writes a version even if it equals the latest.') },
    body: is.Entities,
    gives: is.Nothing,
  },
  'GET /datasets/{id}/entity': {
    summary: 'One version of an entity. Its `_previous` is the offset of the one before.',
    query: { entity_id: text('Its `_id`.'), offset: whole('By default, the latest.'), uncommitted, subset },
    gives: is.Version,
  },
  'GET /datasets/{id}/entities/{entity_id}': {
    summary: 'The latest version of an entity.',
    query: { subset },
    gives: is.Version,
  },
  'POST /datasets/{id}/import': {
    summary:
      "Appends another hub's versions at their own offsets. Those that are here already are passed over.",
    query: {
      generation: text("The other dataset's X-Dataset-Generation."),
      max_updated: whole('Its X-Dataset-Max-Updated, once all has been sent.'),
      populated: flag('Marks the dataset populated.'),
      populated_at: whole('Marks it populated if the versions reach this offset.'),
    },
    body: is.Entities,
    gives: is.Imported,
  },
  'GET /datasets/{id}/indexes': {
    summary: 'The indexes that joins have built on it.',
    gives: z.array(is.Index),
  },
  'DELETE /datasets/{id}/indexes/{index}': {
    summary: 'Deletes an index. A pipe that needs it builds it again.',
    gives: is.Nothing,
  },
  'GET /datasets/{id}/generate-schema-definition,/pipes/{id}/generate-schema-definition': {
    summary: 'Columns that fit a sample of the entities.',
    query: sampling,
    gives: is.Columns,
  },

  'GET /pipes/{id}/entities': {
    summary: 'What the pipe would give now. It stores nothing.',
    query: { ...pull, stage: z.enum(['source', 'before-transforms', 'after-transforms', 'sink']) },
    gives: is.Entities,
  },
  'GET /pipes/{id}/entity-types/source,/pipes/{id}/entity-types/sink': {
    summary: 'A JSON Schema that fits a sample of the entities there.',
    gives: is.Anything,
  },

  'POST /receivers/{id}/entities': {
    summary: 'JSON Push. It answers when the entities are stored.',
    query: {
      is_full: flag('The requests of this sequence hold every entity, so the others are deleted.'),
      is_first: flag('It begins a sequence.'),
      is_last: flag('It ends a sequence.'),
      sequence_id: text('The same in each request of a sequence.'),
      request_id: text('Names this request.'),
      previous_request_id: text('Names the one before it.'),
      confirm_deletes: flag('Lets the sequence delete most of the dataset.'),
    },
    body: is.Entities,
    gives: is.Nothing,
  },
  [published('entities')]: {
    summary: 'JSON Pull. DTL sees the query as `_B`.',
    query: pull,
    gives: is.Entities,
  },
  [published('csv')]: {
    summary: 'What a csv_endpoint sink publishes.',
    query: pull,
    gives: { 'text/csv': bytes },
  },
  [published('xml')]: {
    summary: 'What an xml_endpoint sink publishes.',
    query: pull,
    gives: { 'application/xml': bytes },
  },
  [published('excel')]: {
    summary: 'What an excel_endpoint sink publishes.',
    query: pull,
    gives: { 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet': bytes },
  },
};
