export interface Attachment {
  name: string;
  mediaType: string;
  content: Uint8Array;
  /** The HTML shows it as `cid:` and this. */
  contentId?: string;
}

/** Each address may have a name, as in `Ola <ola@example.com>`. */
export interface Mail {
  from: string;
  to: readonly string[];
  subject: string;
  text: string;
  html?: string;
  attachments?: readonly Attachment[];
}
