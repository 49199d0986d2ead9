import { Problem } from '@tahini/sdk';
import type { LdapConnection } from './connection';

/** Audio, binary, certificates and their lists and pairs, fax, JPEG, algorithm, octet string; a security descriptor. */
const binarySyntax =
  /^1\.3\.6\.1\.4\.1\.1466\.115\.121\.1\.(4|5|8|9|10|23|28|40|49)$|^1\.2\.840\.113556\.1\.4\.907$/;

/** For a server that keeps its schema to itself. */
const wellKnown = /^(objectguid|objectsid|sidhistory|tokengroups|jpegphoto|thumbnailphoto|usercertificate)$/;

/** Whether each attribute is binary, by its names in lower case. `definitions` are as in RFC 4512, section 4.1.2. */
function binaryAttributes(definitions: string[]): Map<string, boolean> {
  const types = new Map<string, { syntax?: string; parent?: string }>();
  for (const definition of definitions) {
    const text = definition.replace(/ DESC '[^']*'/, '');
    const names = / NAME (\([^)]*\)|'[^']*')/.exec(text)?.[1]?.match(/[\w-]+/g) ?? [];
    // Active Directory puts the syntax in quotes.
    const syntax = / SYNTAX '?([\d.]+)/.exec(text)?.[1];
    const parent = / SUP '?([\w-]+)/.exec(text)?.[1]?.toLowerCase();
    for (const name of names) types.set(name.toLowerCase(), { syntax, parent });
  }
  const syntaxOf = (name = '', depth = 0): string | undefined => {
    const type = types.get(name);
    return type && depth < 20 ? (type.syntax ?? syntaxOf(type.parent, depth + 1)) : undefined;
  };
  return new Map([...types.keys()].map((name) => [name, binarySyntax.test(syntaxOf(name) ?? '')]));
}

/** Tells whether an attribute is binary, or gives undefined if the server does not say. */
export type Schema = (attribute: string) => boolean | undefined;

export async function readSchema(directory: LdapConnection, signal: AbortSignal): Promise<Schema> {
  const [dn] = await directory.texts('', 'subschemaSubentry', signal);
  const definitions = dn ? await definitionsAt(dn, directory, signal) : [];
  const known = binaryAttributes(definitions);
  return (attribute) => {
    const [name = '', ...options] = attribute.toLowerCase().split(';');
    return options.includes('binary') || wellKnown.test(name) || known.get(name);
  };
}

async function definitionsAt(dn: string, directory: LdapConnection, signal: AbortSignal): Promise<string[]> {
  try {
    return await directory.texts(dn, 'attributeTypes', signal, '(objectClass=subschema)');
  } catch (error) {
    if (error instanceof Problem && error.code === 'ldap-hidden') return [];
    throw error;
  }
}
