import { createInterface } from 'node:readline';
import {
  compileExpression,
  compileTransform,
  type Environment,
  MemoryDatasets,
  seededRandomBytes,
} from '@tahini/dtl';
import { decode, type Dict, encode, type Entity, getField } from '@tahini/entity';
import { messageOf, Problem } from '@tahini/problem';
import { writeOutput } from '../output';
import { type EvalRequest, readRequest } from './eval-request';
import { loadPluginFunctions } from './plugin-functions';

/** Answers each line as it comes, so an editor can keep one process and talk to it. */
export async function evaluateLines(project?: string): Promise<void> {
  await loadPluginFunctions(project);
  await writeOutput(
    (async function* () {
      for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
        // trim() takes a byte order mark too.
        if (line.trim()) yield `${answerTo(line.trim())}\n`;
      }
    })(),
  );
}

function answerTo(line: string): string {
  try {
    return encode(evaluate(readRequest(decode(line))));
  } catch (error) {
    return encode({ error: messageOf(error) });
  }
}

function evaluate(request: EvalRequest): Dict {
  const { expr, rules, source = {} } = request;
  const options = { idRequired: request.id_required, namespaces: request.namespaces, pipeId: request.pipe };
  const environment = environmentOf(request);
  if (expr !== undefined) return { value: compileExpression(expr, options).evaluate(source, environment) };

  const compiled = compileTransform(rules!, options);
  if (request.trace) {
    const { entries, isCutShort, entities, error } = compiled.trace(source, environment);
    const trace = entries.map(({ path, value }) => ({ path: [...path], value }));
    return {
      ...(error ? { error: error.message } : shown(entities)),
      trace,
      ...(isCutShort && { trace_cut_short: true }),
    };
  }
  const entities: Entity[] = [];
  compiled.run(source, environment, entities);
  return shown(entities);
}

const shown = (entities: Entity[]): Dict => ({
  entities: entities.filter((entity) => entity._filtered !== true),
});

function environmentOf({
  datasets = {},
  bound,
  previous,
  secrets = {},
  now,
  seed,
}: EvalRequest): Environment {
  return {
    now: now && (() => now),
    randomBytes: seed === undefined ? undefined : seededRandomBytes(seed),
    datasets: new MemoryDatasets(datasets),
    bound,
    previousVersion: () => previous,
    secret: (name) => {
      const secret = getField(secrets, name);
      if (typeof secret === 'string') return secret;
      throw new Problem('missing-secret', {
        problem: `There is no secret ${JSON.stringify(name)}.`,
        remedy: 'Give it under "secrets" in the request.',
      });
    },
  };
}
