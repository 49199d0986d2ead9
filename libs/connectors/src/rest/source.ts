import { type Entity, isDict, type Value } from '@tahini/entity';
import { defineSource, type Problem, z } from '@tahini/sdk';
import { textOf } from '../jinja/values';
import { jsonEntities } from '../json/entities';
import { placeOf } from '../url/address';
import type { Answer } from '../url/answer';
import { placingProblems } from '../url/resource';
import { Caller, type Exchange, REST_SYSTEMS } from './caller';
import type { Layer, Operation } from './operation';
import { CALLER_DATA, callerOptions, contentTypeOption, responseOptions, sinceOptions } from './options';
import { type Page, pagesOf, responseVariables } from './paging';
import { reachesSecrets } from './reach';
import { charsetOf, identify, itemsIn, mediaTypeOf, replyProblem, responseFields } from './reply';

const NO_CONTENT = 204;
const PARTIAL_CONTENT = 206;

/** One response that no template needs whole can be read as it arrives. */
function canStream(operation: Operation): boolean {
  const { method, payload_property, response_property, error_expression } = operation.options;
  const needsBody = Object.values(operation.expressions).some((template) => template?.names.has('body'));
  return !(
    operation.isPaged() ||
    method === 'HEAD' ||
    payload_property ||
    response_property ||
    error_expression ||
    needsBody
  );
}

/** A response without the payload is more likely an error than the news that all is deleted. */
function noPayload({ answer, isJson, body }: Page, path: string | null | undefined): Problem {
  if (body === undefined) {
    return replyProblem(
      answer,
      'empty-input',
      'The response is empty.',
      'To say that there are no entities, give [] or the status 204.',
    );
  }
  const start = answer.quote(typeof body === 'string' ? body : textOf(body));
  return isJson
    ? replyProblem(
        answer,
        'missing-payload',
        `The response has no "${path}": “${start}”.`,
        'If that means no entities, add "empty-result" to "next_page_termination_strategy".',
      )
    : replyProblem(
        answer,
        'not-json',
        `The response is ${mediaTypeOf(answer) || 'of no type'}, not JSON: “${start}”.`,
        'If it is JSON, add its type to the system\'s "json_content_types".',
      );
}

export const restSource = defineSource({
  type: 'rest',
  summary: 'Reads entities by an operation of a `system:rest`, page by page.',
  notes: [
    'Each item of the payload becomes an entity. One that is not an object goes in the field `response`, as does a response that is not JSON. With `response_property`, every item goes in that field.',
    'A response that is empty or lacks `payload_property` fails the run, so that it deletes nothing. It means that there are no entities only with the status 204, with the strategy `empty-result`, or as the first page after a cursor.',
  ],
  systems: REST_SYSTEMS,
  needsSystem: true,
  takesSince: true,
  config: z.object({
    ...callerOptions,
    operation: z.string().describe('The name of the operation.'),
    ...responseOptions,
    response_include_content_type: contentTypeOption,
    ...sinceOptions,
  }),
  example: { operation: 'list', id_expression: '{{ station_id }}' },
  data: CALLER_DATA,
  reachesSecrets,
  onlyReads: ({ operation, operations }, system) =>
    ({ ...(system?.operations as typeof operations), ...operations })[operation]?.method === 'GET',
  async *read(config, context) {
    const { since } = context;
    const caller = new Caller(config, context);
    const operation = caller.operationFor();
    const { response_property: field, payload_property: path } = operation.options;

    function entitiesOf(items: Value[], answer: Answer, variables: Layer[]): Entity[] {
      const fields = responseFields(answer, operation, config.response_include_content_type);
      return items.map((item) =>
        identify(
          isDict(item) && !field ? { ...item, ...fields } : { [field ?? 'response']: item, ...fields },
          item,
          operation,
          variables,
        ),
      );
    }

    let streamed: Exchange | undefined;
    async function accepts(exchange: Exchange): Promise<boolean> {
      const { answer } = exchange;
      if (!answer.isOk) throw await answer.problem();
      const hasJson = answer.status !== NO_CONTENT && caller.isJson(answer) && charsetOf(answer) === 'utf-8';
      if (hasJson && canStream(operation)) streamed = exchange;
      return !streamed;
    }

    const expects = (status: number): boolean => status === PARTIAL_CONTENT && operation.isPaged();
    let isFirst = true;
    for await (const page of pagesOf(caller, operation, { since }, { accepts, expects })) {
      const { answer, isJson, body, payload, variables } = page;
      const mayLackPayload =
        answer.status === NO_CONTENT ||
        operation.strategies.has('empty-result') ||
        (isFirst && since !== undefined);
      const isBodiless = operation.options.method === 'HEAD';
      if (path && !isJson && body !== undefined) throw noPayload(page, path);
      if (payload === undefined && !mayLackPayload && !isBodiless) throw noPayload(page, path);
      yield entitiesOf(isBodiless ? [''] : itemsIn(payload), answer, variables);
      isFirst = false;
    }
    if (!streamed) return;
    const { answer } = streamed;
    const variables = responseVariables(streamed);
    for await (const items of placingProblems(
      { place: placeOf(answer.url) },
      jsonEntities(answer.body(), { other: (item) => item }),
    )) {
      yield entitiesOf(items, answer, variables);
    }
  },
});
