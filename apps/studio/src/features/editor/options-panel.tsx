import { parseTree } from 'jsonc-parser';
import type { ReactNode } from 'react';
import { withCode } from '../../design/links';
import { Loaded } from '../../design/states';
import { helpOnOption, optionsAt } from './language/help';
import type { Knowledge } from './language/knowledge';
import { Section, Sections } from './sections';
import classes from './workbench.module.css';

function OptionList({
  knowledge,
  text,
  path,
}: {
  knowledge: Knowledge;
  text: string;
  path: string[];
}): ReactNode {
  const tree = parseTree(text);
  const keysAt = (at: string[]): string[] =>
    optionsAt(knowledge, tree, at).flatMap(({ properties = {} }) => Object.keys(properties));
  return (
    <dl className={classes.options}>
      {keysAt(path).map((key) => {
        const help = helpOnOption(key, optionsAt(knowledge, tree, [...path, key]));
        return (
          <div key={key}>
            <dt>{help?.title}</dt>
            <dd>
              {withCode(help?.text)}
              {path.length === 0 && keysAt([key]).length > 0 && (
                <OptionList knowledge={knowledge} text={text} path={[key]} />
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

/** All that a system of this type, or the metadata, can be given. */
export function OptionsPanel({ knowledge, text }: { knowledge?: Knowledge; text: string }): ReactNode {
  return (
    <Loaded answer={{ data: knowledge }}>
      {(known) => (
        <Sections>
          <Section title="What this config can have">
            <OptionList knowledge={known} text={text} path={[]} />
          </Section>
        </Sections>
      )}
    </Loaded>
  );
}
