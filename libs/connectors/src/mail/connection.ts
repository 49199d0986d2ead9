import { Readable } from 'node:stream';
import {
  type Connection,
  type Mail,
  messageOf,
  Problem,
  underOutboundRules,
  untilAborted,
} from '@tahini/sdk';
import type SMTPConnection from 'nodemailer/lib/smtp-connection';
import type { SMTPConnectionSendInfo } from 'nodemailer/lib/smtp-connection';
import type { Ledger } from '../messages/ledger';
import { inDoubt, type Outcome } from '../messages/outbox';
import { certificateRemedy, trustOf } from '../tls';
import type { SmtpConfig } from './system';

interface SmtpError {
  code?: string;
  command?: string;
  responseCode?: number;
}

const implicitTlsPort = 465;
/** Servers limit the messages of one connection, Exchange to 20 or 30. */
const messagesPerSession = 20;
const needsLogin = new Set([530, 535]);

const remedies: Record<string, string> = {
  EAUTH: 'Check "smtp_username", "smtp_password" and "use_tls".',
  ETLS: 'Check "use_tls" and "smtp_port".',
  ESOCKET: 'Check "smtp_server" and "smtp_port", and that the server is up.',
  EDNS: 'Check "smtp_server".',
};

/** Not the driver's pool, which sends a message again when a connection closes under it. */
export class SmtpConnection implements Connection {
  private session?: SMTPConnection;
  private sentInSession = 0;

  constructor(
    private readonly config: SmtpConfig,
    readonly ledger: Ledger,
  ) {}

  async test(signal: AbortSignal): Promise<string> {
    const { secure } = await this.open(signal);
    return `${this.config.smtp_username ? 'Logged in' : 'Connected'} ${secure ? 'with' : 'without'} TLS.`;
  }

  async send(from: string, to: string[], message: Buffer, signal: AbortSignal): Promise<Outcome> {
    const isUsable = this.session?.destroyed === false && this.sentInSession < messagesPerSession;
    const session = isUsable ? this.session! : await this.open(signal);
    this.sentInSession++;
    // The driver reads it only when the server has taken the envelope.
    const content = Readable.from([message], { objectMode: false });
    const sending = new Promise<SMTPConnectionSendInfo>((resolve, reject) =>
      session.send({ from, to, size: message.length }, content, (error, info) =>
        error ? reject(error) : resolve(info),
      ),
    );
    try {
      const { accepted, rejected, rejectedErrors: [refusal] = [] } = await untilAborted(sending, signal);
      const whom = `The others got the message, but not ${rejected.join(', ')}. `;
      return { reached: accepted, problem: refusal && this.problemOf(refusal, whom) };
    } catch (error) {
      const isUnanswered = content.readableDidRead && !(error as SmtpError).responseCode;
      session.close();
      if (isUnanswered) return inDoubt(to, error);
      signal.throwIfAborted();
      const isAboutAll = (error as SmtpError).command === 'RCPT TO';
      throw this.problemOf(error, isAboutAll ? `The server did not take ${to.join(', ')}. ` : '');
    }
  }

  async sendMail(mail: Mail, signal: AbortSignal): Promise<void> {
    const letter = (await import('./letter')).letterOf(mail, this);
    if (!(await this.ledger.take()))
      throw new Problem('hourly-limit', {
        problem: 'The mail was not sent, since it is over the system\'s "max_per_hour".',
      });
    const { problem } = await letter.send(letter.groups.flat(), signal);
    if (problem) throw problem;
  }

  close(): Promise<void> {
    if (this.session?.destroyed === false && this.session.stage === 'connected') this.session.quit();
    this.session?.close();
    return Promise.resolve();
  }

  private async open(signal: AbortSignal): Promise<SMTPConnection> {
    await this.close();
    const { default: Session } = await import('nodemailer/lib/smtp-connection');
    const { smtp_server: host, smtp_port: port, smtp_username: user, smtp_password, use_tls } = this.config;
    const silence = Math.ceil(this.config.timeout * 1000);
    const session = new Session({
      host,
      port,
      secure: use_tls && port === implicitTlsPort,
      requireTLS: use_tls,
      ignoreTLS: !use_tls,
      tls: trustOf(this.config),
      connectionTimeout: Math.min(silence, 60_000),
      greetingTimeout: Math.min(silence, 60_000),
      socketTimeout: silence,
    });
    [this.session, this.sentInSession] = [session, 0];
    const open = (): Promise<void> =>
      new Promise((resolve, reject) => {
        const done = (error?: Error | null): void => (error ? reject(error) : resolve());
        session.on('error', reject);
        session.connect((error) =>
          error || !user ? done(error) : session.login({ user, pass: smtp_password ?? '' }, done),
        );
      });
    try {
      await untilAborted(underOutboundRules(open, { host, isOnlyHost: true }), signal);
      return session;
    } catch (error) {
      session.close();
      signal.throwIfAborted();
      throw this.problemOf(error);
    }
  }

  private problemOf(error: unknown, lead = ''): Problem {
    if (error instanceof Problem) return error;
    const { code = '', command, responseCode = 0 } = error as SmtpError;
    const detail = messageOf(error)
      .replace(/\s+/g, ' ')
      .replace(/[. ]*$/, '');
    const isAboutMessage = code === 'EMESSAGE' || command === 'RCPT TO';
    const isPassing = responseCode >= 400 && responseCode < 500;
    const lacksLogin = needsLogin.has(responseCode);
    return new Problem('smtp-failed', {
      at: { file: `${this.config.smtp_server}:${this.config.smtp_port}` },
      kind: isAboutMessage && !isPassing && !lacksLogin ? 'invalid' : 'unavailable',
      problem: `${lead}${detail}.`,
      remedy: certificateRemedy(detail) ?? remedies[lacksLogin ? 'EAUTH' : code],
    });
  }
}
