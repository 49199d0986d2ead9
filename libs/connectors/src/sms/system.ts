import { type Connection, defineSystem, Problem, z } from '@tahini/sdk';
import { Ledger, limitOptions } from '../messages/ledger';
import { inDoubt, type Outcome } from '../messages/outbox';
import type { UrlConnection } from '../url/connection';
import { connectToService, jsonOf } from '../url/service';

const options = z.object({
  account: z.string().min(1).describe("The account's SID, which starts with `AC`."),
  token: z.string().min(1).describe("The account's auth token."),
  proxy: z.string().nullish().describe('A proxy, as in `socks5://user:password@host:1080`.'),
  url: z
    .string()
    .default('https://api.twilio.com')
    .describe("The API's address, for another region or a stand-in. Sesam lacks this option and `timeout`."),
  timeout: z.number().positive().default(60).describe('Seconds to wait for Twilio.'),
  ...limitOptions,
});

export class TwilioConnection implements Connection {
  private readonly server: UrlConnection;
  private readonly account: string;

  constructor(
    config: z.output<typeof options>,
    readonly ledger: Ledger,
  ) {
    this.server = connectToService({ ...config, username: config.account, password: config.token });
    this.account = `2010-04-01/Accounts/${encodeURIComponent(config.account)}`;
  }

  async test(signal: AbortSignal): Promise<string> {
    const answer = await this.server.request(`${this.account}.json`, { signal });
    const { status } = await jsonOf(answer, z.object({ status: z.string() }));
    if (status === 'active') return 'The account is active.';
    throw new Problem('twilio-inactive', {
      kind: 'unavailable',
      problem: `The account is ${answer.quote(status)}.`,
    });
  }

  async send(message: { From: string; To: string; Body: string }, signal: AbortSignal): Promise<Outcome> {
    const form = Buffer.from(new URLSearchParams(message).toString());
    let hasLeft = false;
    // A stream is read only once there is a connection, and its request is never repeated.
    // oxlint-disable-next-line typescript/require-await
    async function* body(): AsyncGenerator<Uint8Array> {
      hasLeft = true;
      yield form;
    }
    try {
      const answer = await this.server.request(`${this.account}/Messages.json`, {
        method: 'POST',
        headers: {
          'content-type': 'application/x-www-form-urlencoded',
          'content-length': String(form.length),
        },
        body: body(),
        signal,
      });
      const { status } = answer;
      if (status === 201) {
        await answer.discard().catch(() => {});
        return { reached: [message.To] };
      }
      // Only a refusal or a 503 shows that the message was not queued.
      hasLeft = status < 300 || (status >= 500 && status !== 503);
      const problem = await answer.problem();
      throw status === 400
        ? new Problem(problem.code, { problem: `${message.To}: ${problem.problem}` })
        : problem;
    } catch (error) {
      if (hasLeft) return inDoubt([message.To], error);
      throw error;
    }
  }

  close(): Promise<void> {
    return this.server.close();
  }
}

export const twilioSystem = defineSystem({
  type: 'system:twilio',
  summary: 'An account at Twilio, for text messages.',
  notes: ["It is tested against a stand-in that follows Twilio's documentation, not against Twilio."],
  config: options,
  example: { account: '$ENV(twilio-account)', token: '$SECRET(twilio-token)' },
  connect: (config, { memory }) => new TwilioConnection(config, new Ledger(config, memory)),
});
