import { join } from 'node:path';
import { serversDir } from './data-dir';
import { clusterMajor, postgresProgram } from './postgres';
import { findProgram, type Program } from './program';
import { redisProgram } from './redis';

export interface PrivateProgram {
  program: Program;
  /** None if it is not installed. */
  file?: string;
}

const locate = async (program: Program): Promise<PrivateProgram> => ({
  program,
  file: await findProgram(program),
});

/** What a start would run. It installs and makes nothing. */
export async function findPrivatePostgres(dataDir: string): Promise<PrivateProgram & { hasData: boolean }> {
  const major = await clusterMajor(join(serversDir(dataDir), 'postgres'));
  return { ...(await locate(postgresProgram(major))), hasData: major !== undefined };
}

export const findPrivateRedis = (): Promise<PrivateProgram> => locate(redisProgram);
