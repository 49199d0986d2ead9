import type { Entity } from '@tahini/entity';
import { type Mail, Problem } from '@tahini/sdk';
import { compile } from 'html-to-text';
import MailComposer from 'nodemailer/lib/mail-composer';
import { htmlOfPieces, textOfPieces } from '../jinja/compile';
import type { Piece, Template } from '../jinja/template';
import { Fields, unfit } from '../messages/fields';
import type { Letter } from '../messages/outbox';
import { addressesIn } from './addresses';
import type { SmtpConnection } from './connection';
import type { MailConfig } from './sink';

const textOfHtml = compile({ wordwrap: false, limits: { maxDepth: 200 } });
const hasTags = ({ kind, text }: Piece): boolean =>
  kind === 'text' && /<\/[a-z]|<(br|hr|p|img|html|body)[\s/>]/i.test(text);

function senderOf(text: string, option: string): { name: string; address: string } {
  try {
    const [sender, ...more] = addressesIn(text);
    if (sender && more.length === 0) return sender;
  } catch {
    // The same fault as none or several.
  }
  // It is no entity's fault.
  throw new Problem('invalid-sender', {
    kind: 'unavailable',
    problem: `"${option}" is not one mail address.`,
  });
}

function compose(
  mail: ConstructorParameters<typeof MailComposer>[0] & { subject: string },
  server: SmtpConnection,
): Letter {
  const subject = mail.subject.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim();
  const composed = new MailComposer({ ...mail, subject }).compile();
  // The composer's addresses have their domains in the ASCII form that servers need.
  const envelope = composed.getEnvelope() as { from: string; to: string[] };
  return {
    groups: [envelope.to],
    send: async (recipients, signal) =>
      server.send(envelope.from, recipients, await composed.build(), signal),
  };
}

export function letterOf(
  { from, to, subject, text, html, attachments = [] }: Mail,
  server: SmtpConnection,
): Letter {
  const files = attachments.map(({ name, mediaType, content, contentId }) => ({
    filename: name,
    contentType: mediaType,
    content: Buffer.from(content),
    cid: contentId,
  }));
  return compose(
    { from: senderOf(from, 'from'), to: to.flatMap(addressesIn), subject, text, html, attachments: files },
    server,
  );
}

export function letterWriter(config: MailConfig, server: SmtpConnection): (entity: Entity) => Letter {
  const [fields, from] = [new Fields(config), senderOf(config.mail_from, 'mail_from')];
  const onUnknown = config.unhandled_template_variable_replacement;

  const piecesOf = (template: Template, entity: Entity): Piece[] =>
    template.pieces(entity).map((piece) => {
      if (piece.value !== undefined || onUnknown === 'empty_string') return piece;
      const name = piece.path?.join('.');
      if (onUnknown === 'debug') return name ? { ...piece, text: `{{ ${name} }}` } : piece;
      throw unfit(`A template shows ${name ? `"${name}"` : 'a value'}, which the entity lacks.`);
    });

  function bodyOf(entity: Entity): { text: string; html?: string } {
    const body = piecesOf(fields.template('body_template', entity), entity);
    const plain = fields.optionalTemplate('text_body_template', entity);
    if (!plain && !body.some(hasTags)) return { text: textOfPieces(body) };
    const html = htmlOfPieces(body);
    return { html, text: plain ? textOfPieces(piecesOf(plain, entity)) : textOfHtml(html) };
  }

  return (entity) => {
    const to = fields.recipients(entity, addressesIn);
    const subject = textOfPieces(piecesOf(fields.template('subject_template', entity), entity));
    return compose({ from, to, subject, ...bodyOf(entity) }, server);
  };
}
