/**
 * A piece of JavaScript. Its text comes only from `js` templates in this library. Whatever comes from a config is a
 * `Constant`, which the program sees under a name that the compiler chose.
 */
export abstract class Code {
  abstract render(names: Names): string;
}

class Names {
  readonly constants = new Map<unknown, string>();
  readonly variables = new Map<Name, string>();
}

function nameIn<Key>(names: Map<Key, string>, key: Key, prefix: string): string {
  if (!names.has(key)) names.set(key, `${prefix}${names.size}`);
  return names.get(key)!;
}

class Template extends Code {
  constructor(
    private readonly text: readonly string[],
    private readonly holes: Code[],
  ) {
    super();
  }

  render(names: Names): string {
    return this.holes.reduce((all, hole, at) => all + hole.render(names) + this.text[at + 1], this.text[0]!);
  }
}

/** A variable of the generated program. */
export class Name extends Code {
  render(names: Names): string {
    return nameIn(names.variables, this, 'v');
  }
}

export class Constant extends Code {
  constructor(readonly value: unknown) {
    super();
  }

  render(names: Names): string {
    return nameIn(names.constants, this.value, 'k');
  }
}

export const js = (text: TemplateStringsArray, ...holes: Code[]): Code => new Template(text, holes);

export const constant = (value: unknown): Code => new Constant(value);

export const joined = (parts: Code[], separator: ',' | ';' | '&&' | '||'): Code =>
  new Template(['', ...parts.map((_, at) => (at < parts.length - 1 ? separator : ''))], parts);

export const call = (callee: (...args: never[]) => unknown, ...args: Code[]): Code =>
  js`${constant(callee)}(${joined(args, ',')})`;

/** Runs statements that end in a `return`, and gives what they return. */
export function instantiate<Result>(program: Code): Result {
  const names = new Names();
  const body = program.render(names);
  const bindings = Array.from(names.constants.values(), (name, at) => `const ${name} = constants[${at}];`);
  // oxlint-disable-next-line typescript/no-implied-eval -- see Code: no text of a config is in it
  const make = new Function('constants', `'use strict'; ${bindings.join('')} ${body}`);
  return (make as (constants: unknown[]) => Result)([...names.constants.keys()]);
}
