const PLACEHOLDER = /\{([^{}]+)\}/g;

const at = (whole: unknown, path: string): unknown =>
  path
    .split('.')
    .reduce(
      (part, key) =>
        Object.hasOwn(Object(part) as object, key) ? (part as Record<string, unknown>)[key] : undefined,
      whole,
    );

/**
 * Fills in a link of a manifest. An option of the system that the link starts with is its base, and all else is
 * URL-encoded. Undefined if a value is lacking or secret, or if the result is not a web address.
 */
export function fillLink(template: string, options: object, others: object = {}): string | undefined {
  let isWhole = true;
  const link = template.replace(PLACEHOLDER, (_, path: string, offset: number) => {
    const isOption = at(others, path) === undefined;
    const value = at(isOption ? options : others, path);
    const text = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
    isWhole &&= !/^\.{0,2}$|\$SECRET\(/.test(text);
    return isOption && offset === 0
      ? text.replace(/\/+$/, '')
      : encodeURIComponent(Buffer.from(text).toString());
  });
  const url = isWhole && URL.canParse(link) ? new URL(link) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  url.username = url.password = '';
  return url.href;
}
