import { z } from 'zod';
import { LOGIN_COOKIE } from '@tahini/subgraph';
import { authOperations } from './auth-operations';
import { configOperations } from './config-operations';
import { dataOperations } from './data-operations';
import { hubOperations } from './hub-operations';
import { indexOperations } from './index-operations';
import type { Content, Operation } from './operation';
import { logOperations } from './log-operations';
import { nodeOperations } from './node-operations';
import { roleOperations } from './role-operations';
import { components, Problem } from './schemas';

const SCHEMAS = '#/components/schemas/';

const ETAG = { description: 'The revision. Send it as If-Match when you save.', schema: { type: 'string' } };
const IF_MATCH = {
  name: 'If-Match',
  in: 'header',
  description: 'The ETag that you read. If there is a newer revision, the status is 412.',
  schema: { type: 'string' },
};

/** Named schemas become references, and the rest stand where they are used. */
function schemaOf(schema: z.ZodType): object {
  const id = components.get(schema)?.id;
  if (id) return { $ref: SCHEMAS + id };
  const override = ({
    zodSchema,
    jsonSchema,
  }: {
    zodSchema: z.core.$ZodType;
    jsonSchema: Record<string, unknown>;
  }): void => {
    const inner = components.get(zodSchema)?.id;
    if (!inner) return;
    for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
    jsonSchema.$ref = SCHEMAS + inner;
  };
  return { ...z.toJSONSchema(schema, { override }), $schema: undefined };
}

function contentOf(content: Content): object {
  const types = content instanceof z.ZodType ? { 'application/json': content } : content;
  return Object.fromEntries(
    Object.entries(types).map(([type, schema]) => [type, { schema: schemaOf(schema) }]),
  );
}

function describe(method: string, path: string, operation: Operation): object {
  const { summary, query = {}, body, gives, status = 200, hasRevision, isPublic } = operation;
  const isRead = method === 'GET';
  return {
    operationId: `${method.toLowerCase()}${path.replace(/[^a-z]+([a-z]?)/g, (_, letter: string) => letter.toUpperCase())}`,
    tags: [/^\/([a-z]+)/.exec(path)?.[1] ?? 'hub'],
    summary,
    security: isPublic ? [] : undefined,
    parameters: [
      ...Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => ({
        name,
        in: 'path',
        required: true,
        schema: { type: 'string' },
      })),
      ...Object.entries(query).map(([name, schema]) => ({
        name,
        in: 'query',
        description: schema.description,
        schema: schemaOf(schema),
      })),
      ...(hasRevision && !isRead ? [IF_MATCH] : []),
    ],
    requestBody: body && { content: contentOf(body) },
    responses: {
      [status]: {
        description: 'Done.',
        headers: hasRevision && isRead ? { ETag: ETAG } : undefined,
        content: contentOf(gives),
      },
      default: { $ref: '#/components/responses/Problem' },
    },
  };
}

export function openApiDocument(version: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [key, operation] of Object.entries({
    ...configOperations,
    ...dataOperations,
    ...hubOperations,
    ...logOperations,
    ...nodeOperations,
    ...roleOperations,
    ...authOperations,
    ...indexOperations,
  })) {
    const [methods, routes] = key.split(' ').map((list) => list.split(','));
    for (const path of routes!)
      for (const method of methods!)
        (paths[path] ??= {})[method.toLowerCase()] = {
          ...describe(method, path, operation),
          ...(key in indexOperations && { servers: [{ url: '/' }] }),
        };
  }
  const { schemas } = z.toJSONSchema(components, { uri: (id) => SCHEMAS + id });
  return {
    openapi: '3.1.0',
    info: {
      title: 'Tahini',
      version,
      description: "A hub's REST API. Its paths are those of Sesam's service API.",
    },
    servers: [{ url: '/api' }],
    security: [{ token: [] }, { login: [] }],
    paths,
    components: {
      schemas: Object.fromEntries(
        Object.entries(schemas).map(([id, schema]) => [
          id,
          { ...schema, $id: undefined, $schema: undefined },
        ]),
      ),
      responses: {
        Problem: {
          description:
            'Refused: 400 invalid, 401 no login, 403 denied, 404 missing, 409 conflict, 412 newer edit, 413 too large, 429 too often, 503 unavailable.',
          content: contentOf(Problem),
        },
      },
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT' },
        login: { type: 'apiKey', in: 'cookie', name: LOGIN_COOKIE },
      },
    },
  };
}
