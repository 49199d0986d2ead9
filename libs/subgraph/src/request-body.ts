import type { IncomingMessage } from 'node:http';
import { createParamDecorator } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Problem } from '@tahini/problem';

const FORM_LIMIT = 1 << 20;

const invalidBody = (problem: string): Problem => new Problem('invalid-body', { problem });

/** A request's body, unread and unparsed whatever its content type. Read it once, in one of these ways. */
export class UnreadBody {
  constructor(private readonly request: IncomingMessage) {}

  get isPresent(): boolean {
    const { headers } = this.request;
    return 'transfer-encoding' in headers || Number(headers['content-length']) > 0;
  }

  /** Has no size limit, and throws if the caller hangs up before the end. */
  async *chunks(): AsyncGenerator<Buffer> {
    try {
      yield* this.request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>;
    } catch (error) {
      // A stream made from this generator throws its own error into it when destroyed.
      throw this.request.destroyed ? invalidBody('The request ended before its body did.') : error;
    } finally {
      // Many clients read no answer, a refusal included, until they have sent everything.
      this.request.resume();
    }
  }

  async text(maxBytes: number): Promise<string> {
    const bytes = await this.bytes(maxBytes);
    try {
      return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    } catch {
      throw invalidBody('The body is not UTF-8.');
    }
  }

  /** With JavaScript's numbers, so not for entities or configs. */
  async json(maxBytes: number): Promise<unknown> {
    const text = await this.text(maxBytes);
    try {
      return JSON.parse(text);
    } catch {
      throw invalidBody('The body is not JSON.');
    }
  }

  /** The fields of a multipart form, or else of a URL-encoded one. */
  async form(): Promise<URLSearchParams> {
    if (!this.isMultipart) return new URLSearchParams(await this.text(FORM_LIMIT));
    const fields = new URLSearchParams();
    for (const [name, part] of await this.parts(FORM_LIMIT))
      fields.append(name, typeof part === 'string' ? part : await part.text());
    return fields;
  }

  /** The one file of a multipart form, or else the body itself. */
  async file(maxBytes: number): Promise<Buffer> {
    if (!this.isMultipart) return this.bytes(maxBytes);
    const [file, ...others] = [...(await this.parts(maxBytes)).values()].filter(
      (part) => typeof part !== 'string',
    );
    if (!file || others.length > 0) throw invalidBody('The form must have exactly one file.');
    return Buffer.from(await file.arrayBuffer());
  }

  async bytes(maxBytes: number): Promise<Buffer> {
    const refuseOver = (size: number): void => {
      if (size <= maxBytes) return;
      throw new Problem('body-too-large', {
        kind: 'too-large',
        problem: `The body is larger than the limit of ${maxBytes.toLocaleString('en')} bytes.`,
      });
    };
    refuseOver(Number(this.request.headers['content-length'] ?? 0));
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of this.chunks()) {
      refuseOver((size += chunk.length));
      chunks.push(chunk);
    }
    return Buffer.concat(chunks, size);
  }

  private get isMultipart(): boolean {
    return /^multipart\//i.test(this.request.headers['content-type'] ?? '');
  }

  private async parts(maxBytes: number): Promise<FormData> {
    const headers = { 'content-type': this.request.headers['content-type']! };
    return new Response(await this.bytes(maxBytes), { headers })
      .formData()
      .catch(() => Promise.reject(invalidBody('The body is not a multipart form.')));
  }
}

export type RequestBody = UnreadBody;

/** Takes the place of Nest's `@Body()`, which is always undefined here. */
export const RequestBody = createParamDecorator(
  (_: unknown, context) => new UnreadBody(context.switchToHttp().getRequest<FastifyRequest>().raw),
);
