import { Problem, type z } from '@tahini/sdk';
import { trustOf } from '../tls';
import { addressFromBase, placeOf } from './address';
import type { Answer } from './answer';
import { UrlConnection, type UrlSettings } from './connection';
import { basicAuthorization } from './headers';
import { proxiesOf } from './transport';

export interface Service {
  /** Paths are added to it, whether or not it ends in a slash. */
  url: string;
  username?: string | null;
  password?: string | null;
  verify_ssl?: boolean;
  custom_ca_pem_chain?: string | null;
  /** In seconds. */
  timeout?: number;
  proxy?: string | null;
}

/** For a system whose own API is HTTP. */
export function connectToService(service: Service, more?: Partial<UrlSettings>): UrlConnection {
  const { url, username, password, timeout = 60, proxy } = service;
  const { rejectUnauthorized, ca } = trustOf({ verify_ssl: true, ...service });
  return new UrlConnection({
    address: addressFromBase(url.trim().replace(/\/*$/, '/')),
    headers: username ? { authorization: basicAuthorization(username, password ?? '') } : {},
    verifiesCertificate: rejectUnauthorized,
    authorities: ca,
    connectSeconds: timeout,
    readSeconds: timeout,
    proxies: proxy ? proxiesOf({ all: proxy }) : undefined,
    ...more,
  });
}

/** The body of a success. A login page, or another server at that address, does not pass for one. */
export async function jsonOf<Shape extends z.ZodType>(
  answer: Answer,
  shape: Shape,
): Promise<z.output<Shape>> {
  if (!answer.isOk) throw await answer.problem();
  const text = await answer.text();
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    throw new Problem('unexpected-answer', {
      at: { file: placeOf(answer.url) },
      kind: 'unavailable',
      problem: `The answer is not one that this kind of system gives: “${answer.quote(text)}”.`,
      remedy: "Check the system's URL.",
    });
  }
}
