import { Autocomplete, Input, Textarea } from '@mantine/core';
import type { Node } from 'jsonc-parser';
import { type ReactNode, useState } from 'react';
import { Code } from '../editor/code';
import { describeTypes, type Schema } from '../editor/language/grammar';
import { jsonOf, stringOf, treeOf } from '../editor/json-edits';
import classes from './schema-form.module.css';
import { choicesOf, jsonOfTyped } from './values';

interface InputProps {
  label: string;
  text: string;
  node?: Node;
  isReadOnly?: boolean;
  /** Gets JSON text, or undefined when the input is emptied. */
  onChange: (json: string | undefined) => void;
}

interface ScalarProps extends InputProps {
  schemas: Schema[];
  names: string[];
  references: string[];
  isWrong: boolean;
}

const MAX_SUGGESTED = 50;

export function ScalarInput({
  label,
  text,
  node,
  schemas,
  names,
  references,
  isWrong,
  onChange,
}: ScalarProps): ReactNode {
  const value = stringOf(node) ?? (node && node.type !== 'null' ? jsonOf(text, node) : '');
  // An input of one line would drop the line breaks.
  const [hasLines, setHasLines] = useState(false);
  if (!hasLines && /[\n\r]/.test(value)) setHasLines(true);
  const fallback = schemas.find((each) => each.default !== undefined)?.default;
  const type = (typed: string): void =>
    onChange(typed === '' ? undefined : jsonOfTyped(typed, schemas, node));
  const common = {
    'aria-label': label,
    size: 'xs',
    classNames: { input: classes.input },
    placeholder:
      fallback === undefined
        ? describeTypes(schemas)
        : typeof fallback === 'string'
          ? fallback
          : JSON.stringify(fallback),
    spellCheck: false,
    error: isWrong,
    value,
  };
  if (hasLines)
    return <Textarea {...common} autosize maxRows={14} onChange={({ target }) => type(target.value)} />;

  const all = value.startsWith('$') ? references : [...new Set([...choicesOf(schemas), ...names])];
  const fitting = all.includes(value)
    ? all
    : all.filter((each) => each.toLowerCase().includes(value.toLowerCase()));
  return (
    <Autocomplete
      {...common}
      data={fitting.slice(0, MAX_SUGGESTED)}
      filter={({ options }) => options}
      openOnFocus={false}
      dropdownOpened={fitting.length === 0 ? false : undefined}
      onChange={type}
    />
  );
}

/** What is typed goes into the config whenever it is JSON. */
export function JsonInput({
  label,
  text,
  node,
  isReadOnly,
  mayBeEmpty,
  onChange,
}: InputProps & { mayBeEmpty: boolean }): ReactNode {
  const written = node ? jsonOf(text, node) : '';
  const [typing, setTyping] = useState<{ typed: string; gives: string }>();
  if (typing && typing.gives !== written) setTyping(undefined);
  const shown = typing?.typed ?? written;
  const isJson = (typed: string): boolean => (mayBeEmpty && !typed.trim()) || !!treeOf(typed);

  function type(typed: string): void {
    setTyping({ typed, gives: isJson(typed) ? typed.trim() : written });
    if (isJson(typed)) onChange(typed.trim() || undefined);
  }
  return (
    <>
      <div className={classes.json}>
        <Code label={label} text={shown} onChange={isReadOnly ? undefined : type} />
      </div>
      {!isJson(shown) && (
        <Input.Error role="alert">
          This is not JSON yet, so the config keeps the last value that was.
        </Input.Error>
      )}
    </>
  );
}
