import { defineSystem, Problem, type SystemContext, z } from '@tahini/sdk';
import { checkedChain, tlsOptions } from '../tls';
import { addressFromBase, addressFromPattern } from './address';
import { UrlConnection, type UrlSettings } from './connection';
import { digestLogin } from './digest';
import { basicAuthorization, checkedHeaders, type Headers, headersOption } from './headers';
import { oauth2Login, oauth2Options } from './oauth2';
import { retryStrategy } from './retries';
import { proxiesOf } from './transport';
import { tripletexLogin, tripletexOptions } from './tripletex';

const neededBy = {
  basic: ['username', 'password'],
  digest: ['username', 'password'],
  jwt: ['jwt_token'],
  tripletex: ['tripletex'],
} as const;

/** The types of system whose connection is a `UrlConnection`. */
export const HTTP_SYSTEMS = ['system:url', 'system:rest', 'system:microservice'];

const unchecked = z.object({
  url_pattern: z
    .string()
    .nullish()
    .describe("The server's URL. A source's `url` takes the place of `%s`, or is added at the end."),
  base_url: z
    .string()
    .nullish()
    .describe(
      "Instead of `url_pattern`: a URL that a source's `url` is resolved against, as a link is in a page.",
    ),
  headers: headersOption.describe('Sent with every request.'),
  authentication: z
    .enum(['basic', 'digest', 'jwt', 'tripletex'])
    .nullish()
    .describe("How to log in. It replaces an `Authorization` in `headers`. Sesam's `ntlm` is not supported."),
  username: z.string().nullish().describe('For `basic` and `digest` authentication.'),
  password: z.string().nullish().describe('For `basic` and `digest` authentication.'),
  jwt_token: z.string().nullish().describe('For `jwt` authentication. It is sent as a bearer token.'),
  oauth2: oauth2Options.nullish().describe('Logs in with OAuth 2, and sends the token as a bearer token.'),
  tripletex: tripletexOptions.nullish().describe('For `tripletex` authentication.'),
  proxies: z
    .record(z.string(), z.string())
    .nullish()
    .describe(
      'Proxies by what they are for: `http`, `https`, `all`, or a scheme and a host. Each is a URL that starts with `http://`, `https://`, `socks5://` or `socks5h://`, and may have a user and a password.',
    ),
  retry_strategy: retryStrategy
    .nullish()
    .describe(
      'By status (`"429"`, `"500-504"` or `"default"`): how often a request is made again, and after how many seconds. A read takes `max_read_retries` and `read_retry_delay`. A write takes `max_retries_per_entity` or `batch_retries`, and `write_retry_delay`. The pump\'s own retries come after these.',
    ),
  verify_ssl: z
    .boolean()
    .default(true)
    .describe("Refuses a server whose certificate is not trusted. Sesam's default is `false`."),
  custom_ca_pem_chain: tlsOptions.custom_ca_pem_chain,
  connect_timeout: z.number().positive().default(60).describe('Seconds to wait for a connection.'),
  read_timeout: z
    .number()
    .positive()
    .default(1800)
    .describe('Seconds that the server may stay silent. A download that keeps coming may take any time.'),
});

export function checkUrlOptions(
  config: Omit<z.output<typeof unchecked>, 'headers'>,
  context: z.RefinementCtx,
): void {
  if ((config.url_pattern == null) === (config.base_url == null)) {
    context.addIssue({
      code: 'custom',
      path: ['url_pattern'],
      message: 'Set one of "url_pattern" and "base_url".',
    });
  }
  if (config.oauth2 && (config.jwt_token || config.authentication)) {
    const message = '"oauth2" cannot be combined with "authentication" or "jwt_token".';
    context.addIssue({ code: 'custom', path: ['oauth2'], message });
  }
  for (const option of config.authentication ? neededBy[config.authentication] : []) {
    if (config[option] != null) continue;
    const message = `"${config.authentication}" authentication needs "${option}".`;
    context.addIssue({ code: 'custom', path: [option], message });
  }
}

export const urlSystemOptions = unchecked.superRefine(checkUrlOptions);

type Config = z.output<typeof urlSystemOptions>;

function fixedLoginOf({ authentication, username, password, jwt_token }: Config): Headers {
  if (authentication === 'basic')
    return { authorization: basicAuthorization(username ?? '', password ?? '') };
  return authentication === 'jwt' ? { authorization: `Bearer ${jwt_token}` } : {};
}

function loginOf(config: Config, context: SystemContext): UrlSettings['login'] {
  const { authentication, oauth2, tripletex, username, password } = config;
  if (oauth2) return (connection) => oauth2Login(oauth2, connection, context);
  if (authentication === 'tripletex') return (connection) => tripletexLogin(tripletex!, connection, context);
  return authentication === 'digest' ? () => digestLogin(username!, password!) : undefined;
}

export const hostless = (): Problem =>
  new Problem('invalid-url', {
    problem: 'The system has credentials or headers, but no host that they belong to.',
    remedy: 'Put the host in "url_pattern", as in "https://api.example.com/%s".',
  });

/** Without a `context`, it has no login that needs renewing. */
export function urlSettingsOf(config: Config, context?: SystemContext): UrlSettings {
  const address =
    config.base_url == null
      ? addressFromPattern(config.url_pattern ?? '', 'url_pattern')
      : addressFromBase(config.base_url);
  const headers = checkedHeaders({ ...config.headers, ...fixedLoginOf(config) });
  const login = context && loginOf(config, context);
  if (!address.origin && (login || Object.keys(headers).length > 0)) {
    throw hostless();
  }
  const hasIdleLogin =
    !config.authentication && Boolean(config.username || config.jwt_token || config.tripletex);
  const { origin = '' } = address;
  const locate = origin ? context?.microserviceAt?.(new URL(origin)) : undefined;
  return {
    address,
    detour: locate && { origin, locate },
    headers,
    login,
    proxies: config.proxies ? proxiesOf(config.proxies) : undefined,
    retries: { retry_strategy: config.retry_strategy },
    log: context?.log,
    verifiesCertificate: config.verify_ssl,
    authorities: config.custom_ca_pem_chain ? checkedChain(config.custom_ca_pem_chain) : undefined,
    connectSeconds: config.connect_timeout,
    readSeconds: config.read_timeout,
    warning: hasIdleLogin
      ? 'The system\'s "username", "password", "jwt_token" and "tripletex" are not sent unless "authentication" is set.'
      : undefined,
  };
}

const connectUrl = (config: Config, context?: SystemContext): UrlConnection =>
  new UrlConnection(urlSettingsOf(config, context));

/** For a source that has a whole URL and no system. */
export const connectWithDefaults = (): UrlConnection =>
  connectUrl(urlSystemOptions.parse({ url_pattern: '%s' }));

export const urlSystem = defineSystem({
  type: 'system:url',
  summary: 'A web server, with its address and credentials.',
  notes: [
    "Credentials and headers, a source's too, go only to the system's own scheme, host and port. They do not follow a redirect or an absolute `url` elsewhere. Up to 10 redirects are followed. A request that writes follows only a 303, or a 307 or 308 within the origin.",
    'Tokens are stored encrypted, and all runs share them. One run at a time replaces a token: before it expires, and once after a 401. A new refresh token is kept until `token_url`, `client_id` or `refresh_token` is changed.',
    'After a 429 or 503 with `Retry-After`, a request is made again up to 3 times. A wait of more than an hour fails the run.',
    'The connection test fetches a token if the system uses one, and asks for its URL with nothing in place of `%s`. A 401, a 403 or a server error fails it.',
    'Every request, redirect and proxy is held to the [outbound rules](network.md#where-connectors-may-connect), which by default refuse link-local addresses.',
    'A response may be compressed with gzip, deflate or Brotli. One that is cut short fails the run, unless the server gave it no length, chunks or compression to tell by.',
    'Digest logins are tested against lighttpd. OAuth 2, Tripletex and proxies are tested against stand-ins.',
  ],
  config: urlSystemOptions,
  example: { url_pattern: 'https://api.example.com/v1/%s', headers: { 'X-Api-Key': '$SECRET(api-key)' } },
  unsupported: ['ignore_invalid_content_length_response_header'],
  connect: connectUrl,
});
