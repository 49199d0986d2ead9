import type { Catalog, Pipe, System } from '@tahini/config';
import { convertAnalyses, plainJson, type SongConnection } from '@tahini/connectors';
import type { Value } from '@tahini/entity';
import { didYouMean, Problem } from '@tahini/problem';
import { openSystem } from '../flow/credentials';
import type { Hub } from '../hub';

export const UNKNOWN_REPOSITORY = 'unknown-repository';

/** A repository, and the pipes that an index request runs. */
export interface Repository {
  system: System;
  /** Those with a `song` source. */
  readers: Pipe[];
  downstream: Pipe[];
}

/** A code matches in any letter case. */
export function songSystemOf({ systems }: Catalog, code: string): System {
  const all = [...systems.values()].filter(({ type }) => type === 'system:song');
  const system =
    all.find(({ id }) => id === code) ?? all.find(({ id }) => id.toLowerCase() === code.toLowerCase());
  if (system) return system;
  throw new Problem(UNKNOWN_REPOSITORY, {
    kind: 'missing',
    problem: `There is no repository ${JSON.stringify(code.slice(0, 255))}.`,
    remedy: didYouMean(
      code.slice(0, 255),
      all.map(({ id }) => id),
    ),
  });
}

const isStartable = (catalog: Catalog, { id, role, pump }: Pipe): boolean =>
  role === 'pump' && pump.mode !== 'off' && catalog.ownersOf(id).length === 0;

/** The pipes that run next. */
export const followersOf = (catalog: Catalog, { target }: Pipe): Pipe[] =>
  target ? catalog.graph.readersOf(target.id).filter((pipe) => isStartable(catalog, pipe)) : [];

/** The pipes, and all that follow them. */
export function reachOf(catalog: Catalog, pipes: Iterable<Pipe>): Set<Pipe> {
  const reached = new Set(pipes);
  for (const pipe of reached) for (const follower of followersOf(catalog, pipe)) reached.add(follower);
  return reached;
}

export function repositoryOf(catalog: Catalog, code: string): Repository {
  const system = songSystemOf(catalog, code);
  const readers = catalog.graph
    .usersOf(system.id)
    .filter((pipe) => pipe.sourceType === 'song' && isStartable(catalog, pipe));
  if (readers.length > 0)
    return { system, readers, downstream: [...reachOf(catalog, readers)].slice(readers.length) };
  throw new Problem(UNKNOWN_REPOSITORY, {
    kind: 'missing',
    problem: `No pipe that can be started reads the repository "${system.id}".`,
    remedy: 'Add one with a "song" source, which is not off and not in a runset.',
  });
}

/** Those that an index request would start. None if it would be refused. */
export function pipesRunFor(catalog: Catalog, code: string): Pipe[] {
  try {
    const { readers, downstream } = repositoryOf(catalog, code);
    return [...readers, ...downstream];
  } catch (error) {
    if (error instanceof Problem) return [];
    throw error;
  }
}

/** Gives JSON. It stores nothing, and does not contact the repository. */
export async function convertToFileDocuments(
  hub: Hub,
  system: System,
  analyses: readonly Value[],
): Promise<string> {
  const { connection, conceal } = await openSystem(hub, system);
  await connection.close();
  return plainJson(convertAnalyses(analyses, conceal((connection as SongConnection).repository)));
}
