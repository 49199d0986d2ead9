import { setTimeout as sleep } from 'node:timers/promises';
import { decode, type Dict, type Value } from '@tahini/entity';
import { type Connection, type Context, defineSystem, Problem, z } from '@tahini/sdk';
import { tlsOptions } from '../tls';
import { placeOf, type Query } from '../url/address';
import type { UrlConnection } from '../url/connection';
import { checkedHeaders, headersOption } from '../url/headers';
import { connectToService } from '../url/service';

const LONGEST_DELAY = 5;

const label = (description: string): z.ZodOptional<z.ZodNullable<z.ZodString>> =>
  z.string().nullish().describe(description);

const options = z.object({
  url: z.string().min(1).describe("The server's URL, which may have a path."),
  name: label("The repository's name in documents."),
  organization: label('Who keeps the repository.'),
  country: label('Where it is.'),
  storage_type: z.string().default('S3').describe('Its `type` in documents.'),
  data_path: label('Added to its entry in documents, if it is set.'),
  metadata_path: label('Likewise.'),
  headers: headersOption.describe('Sent with every request, as for a SONG behind a login.'),
  study_timeout: z
    .number()
    .positive()
    .max(86_400)
    .default(100)
    .describe('Seconds for the list of studies, or for a page of analyses.'),
  analysis_timeout: z.number().positive().max(86_400).default(5).describe('Seconds for one analysis.'),
  retries: z
    .int()
    .min(0)
    .max(100)
    .default(3)
    .describe('How often to ask again after a failure or a timeout. A 400 or a 404 is final.'),
  retry_delay: z
    .number()
    .min(0)
    .max(3600)
    .default(1)
    .describe(`Seconds before the first retry. Each later one waits twice as long, up to ${LONGEST_DELAY}.`),
  ...tlsOptions,
});

/** The code of a request for a study or an analysis that the repository does not have. */
export const UNKNOWN_TO_SONG = 'unknown-to-song';

type Caller = Pick<Context, 'signal'> & Partial<Pick<Context, 'log'>>;

interface Question<Reply> {
  path: string[];
  query?: Query;
  seconds: number;
  /** Gives nothing for JSON of another shape. */
  read: (json: Value) => Reply | undefined;
}

const page = z.object({ analyses: z.array(z.custom<Value>()), totalAnalyses: z.int() });

function pathOf(steps: string[]): string {
  // A URL would resolve these, however they are encoded.
  const dots = steps.find((step) => /^\.\.?$/.test(step));
  if (dots === undefined) return steps.map(encodeURIComponent).join('/');
  throw new Problem(UNKNOWN_TO_SONG, { kind: 'missing', problem: `"${dots}" is not an id.` });
}

export class SongConnection implements Connection {
  /** How documents name the repository. */
  readonly repository: Dict;
  private readonly server: UrlConnection;

  constructor(
    private readonly config: z.output<typeof options>,
    code: string,
  ) {
    const { url, name, organization, country, storage_type: type, data_path, metadata_path } = config;
    this.server = connectToService({
      ...config,
      timeout: Math.max(config.study_timeout, config.analysis_timeout),
    });
    this.repository = {
      code,
      name: name ?? null,
      organization: organization ?? null,
      country: country ?? null,
      // Documents are shown to people who must not get the login.
      url: url.trim().replace(/^([^/]*\/\/)[^/?#]*@/, '$1'),
      type,
      ...(data_path && { data_path }),
      ...(metadata_path && { metadata_path }),
    };
  }

  async test(signal: AbortSignal): Promise<string> {
    const { length } = await this.askOnce(this.allStudies, signal);
    return `SONG answers, with ${length} ${length === 1 ? 'study' : 'studies'}.`;
  }

  studies(caller: Caller): Promise<string[]> {
    return this.ask(this.allStudies, caller);
  }

  page(study: string, query: Query, caller: Caller): Promise<z.output<typeof page>> {
    const path = ['studies', study, 'analysis', 'paginated'];
    const read = (json: Value): z.output<typeof page> | undefined => page.safeParse(json).data;
    return this.ask({ path, query, seconds: this.config.study_timeout, read }, caller);
  }

  analysis(study: string, id: string, caller: Caller): Promise<Dict> {
    const path = ['studies', study, 'analysis', id];
    const read = (json: Value): Dict | undefined =>
      (json as Dict | null)?.analysisId === id ? (json as Dict) : undefined;
    return this.ask({ path, seconds: this.config.analysis_timeout, read }, caller);
  }

  close(): Promise<void> {
    return this.server.close();
  }

  private get allStudies(): Question<string[]> {
    return {
      path: ['studies', 'all'],
      seconds: this.config.study_timeout,
      read: (json) => z.array(z.string()).safeParse(json).data,
    };
  }

  private async ask<Reply>(question: Question<Reply>, { signal, log }: Caller): Promise<Reply> {
    const { retries, retry_delay: first } = this.config;
    for (let made = 0; ; made++) {
      try {
        return await this.askOnce(question, signal);
      } catch (error) {
        if (!(error instanceof Problem) || error.kind !== 'unavailable' || made >= retries) throw error;
        const seconds = Math.min(first * 2 ** made, Math.max(first, LONGEST_DELAY));
        log?.(`${error.message} Asking again in ${seconds} s.`);
        await sleep(1000 * seconds, undefined, { signal }).catch(() => signal.throwIfAborted());
      }
    }
  }

  private async askOnce<Reply>(
    { path, query, seconds, read }: Question<Reply>,
    outer: AbortSignal,
  ): Promise<Reply> {
    const url = this.server.settings.address.resolve(pathOf(path));
    const at = { file: placeOf(url) };
    const limit = new AbortController();
    const late = new Problem('song-timeout', {
      at,
      kind: 'unavailable',
      problem: `SONG gave no whole answer within ${seconds} s.`,
    });
    const stop = (): void => limit.abort(outer.aborted ? outer.reason : late);
    outer.throwIfAborted();
    outer.addEventListener('abort', stop);
    const timer = setTimeout(stop, 1000 * seconds);
    try {
      const answer = await this.server.request(url, {
        query,
        accept: 'application/json',
        headers: checkedHeaders(this.config.headers ?? {}),
        signal: limit.signal,
      });
      if (answer.status === 404 || answer.status === 400) {
        const { problem } = await answer.problem();
        const isId = path.length > 2 && (answer.status === 404 || !query);
        throw new Problem(isId ? UNKNOWN_TO_SONG : 'song-refused', { at, kind: 'missing', problem });
      }
      if (!answer.isOk) throw await answer.problem();
      const text = await answer.text();
      const reply = read(jsonIn(text));
      if (reply !== undefined) return reply;
      throw new Problem('unexpected-answer', {
        at,
        kind: 'unavailable',
        problem: `The answer is not one that SONG gives: “${answer.quote(text)}”.`,
        remedy: "Check the system's URL.",
      });
    } finally {
      clearTimeout(timer);
      outer.removeEventListener('abort', stop);
    }
  }
}

function jsonIn(text: string): Value {
  try {
    return decode(text, { ignoreTags: true });
  } catch {
    return null;
  }
}

export const songSystem = defineSystem({
  type: 'system:song',
  summary: "A repository of genomic metadata in Overture's SONG. Its `_id` is the repository's code.",
  notes: [
    '[Indexing](indexing.md) shows the whole flow. It is tested against a stand-in for the API of SONG 5, and never against SONG itself.',
  ],
  config: options,
  example: { url: 'https://song.example.com', name: 'North', organization: 'NGC', country: 'NO' },
  connect: (config, { id }) => new SongConnection(config, id),
});
