import { Button, Fieldset, Group, Select, TextInput } from '@mantine/core';
import { IconBraces, IconChevronDown, IconChevronUp, IconForms, IconPlus, IconX } from '@tabler/icons-react';
import type { JSONPath, Node } from 'jsonc-parser';
import { createContext, type ReactNode, use, useMemo, useState } from 'react';
import { describePlace } from '@tahini/problem';
import { IconButton } from '../../design/buttons';
import { countOf } from '../../design/figures';
import { withCode } from '../../design/links';
import { type Schema, schemasAt, typesOf } from '../editor/language/grammar';
import { JsonInput, ScalarInput } from './inputs';
import { descend, insertItem, keysOf, removeValue, setValue, stringOf, treeOf } from '../editor/json-edits';
import classes from './schema-form.module.css';
import { blankOf, type Described, propertiesOf, variantsOf, withType } from './values';

export interface SchemaFormProps extends Described {
  /** Of the value that the form is for. It need not exist yet. */
  path: JSONPath;
  isReadOnly?: boolean;
  /** Keys that are edited elsewhere. */
  without?: string[];
  /** Names to suggest for a field, beside the choices of its schema. */
  namesFor?: (path: JSONPath, schemas: Schema[]) => string[];
  /** Suggested after a `$`. */
  references?: string[];
  /** The fields to mark as wrong. */
  faults?: JSONPath[];
  /** Gets the whole text. `field` is the same for each key that is typed into one field. */
  onChange: (text: string, field?: string) => void;
}

const Form = createContext<SchemaFormProps & { tree?: Node }>(null!);
/** A longer list or table is easier to read as JSON. */
const MAX_ROWS = 30;
const FEW_OPTIONS = 2;

interface Place {
  path: JSONPath;
  node?: Node;
  schemas: Schema[];
}

function usePlace(path: JSONPath): Place {
  const { schema, kind, tree } = use(Form);
  return { path, node: descend(tree, ...path), schemas: schemasAt(schema, kind, tree, path) };
}

/** The value that is there decides before the schema does, so that whatever was written can be shown. */
function shapeOf({ node, schemas }: Place): 'object' | 'list' | 'scalar' | 'json' {
  const types = typesOf(schemas);
  const isScalar = types.length === 0 || types.some((type) => type !== 'object' && type !== 'array');
  const hasOptions = schemas.some(({ properties }) => properties);
  const expected = hasOptions ? 'object' : isScalar ? 'string' : types[0];
  const type = node && node.type !== 'null' ? node.type : expected;
  const isShort = (node?.children?.length ?? 0) <= MAX_ROWS;
  const isDescribed = (inner: unknown): boolean =>
    isShort && typeof inner === 'object' && Object.keys(inner!).length > 0;
  if (type === 'object')
    return hasOptions || schemas.some((each) => isDescribed(each.additionalProperties)) ? 'object' : 'json';
  if (type === 'array') return schemas.some(({ items }) => isDescribed(items)) ? 'list' : 'json';
  return 'scalar';
}

export const Help = ({ children = '' }: { children?: string }): ReactNode =>
  children && <p className={classes.help}>{withCode(children)}</p>;

function useLabel(path: JSONPath): string {
  return describePlace({ path: path.slice(use(Form).path.length) }) || 'Value';
}

interface Position {
  /** It is in a list or a table, and stays there when it is emptied. */
  isEntry?: boolean;
  /** The key that followed it, so that it is back in its place when it is emptied and typed anew. */
  before?: string;
}

function Value({ place, asJson, isEntry, before }: Position & { place: Place; asJson?: boolean }): ReactNode {
  const { text, namesFor, references = [], faults = [], isReadOnly, onChange } = use(Form);
  const { path, node, schemas } = place;
  const label = useLabel(path);
  const shape = asJson ? 'json' : shapeOf(place);
  if (shape === 'object') return <Fields place={place} />;
  if (shape === 'list') return <Items place={place} />;

  function change(json: string | undefined): void {
    const edited =
      json === undefined && !isEntry ? removeValue(text, path) : setValue(text, path, json ?? '""', before);
    onChange(edited, path.join('\n'));
  }
  const input = { label, text, node, isReadOnly, onChange: change };
  if (shape === 'json') return <JsonInput {...input} mayBeEmpty={!isEntry} />;
  const isWrong = faults.some((fault) => fault.join('\n') === path.join('\n'));
  return (
    <ScalarInput
      {...input}
      schemas={schemas}
      names={namesFor?.(path, schemas) ?? []}
      references={references}
      isWrong={isWrong}
    />
  );
}

function Field({
  path,
  isRequired,
  ...position
}: Position & { path: JSONPath; isRequired?: boolean }): ReactNode {
  const { text, onChange } = use(Form);
  const place = usePlace(path);
  const label = useLabel(path);
  const [chosen, setAsJson] = useState<boolean>();
  const shape = shapeOf(place);
  // Typing a string where a list was must not take the editor away.
  if (shape === 'json' && !chosen) setAsJson(true);
  const step = path.at(-1)!;
  return (
    <div className={classes.field} data-nests={!chosen && shape !== 'scalar' ? '' : undefined}>
      <div className={classes.label}>
        <code>{typeof step === 'number' ? step + 1 : step}</code>
        {isRequired && <small>required</small>}
        <span>
          {shape !== 'json' && (
            <IconButton
              icon={chosen ? IconForms : IconBraces}
              label={`Edit ${label} as ${chosen ? 'a form' : 'JSON'}`}
              onClick={() => setAsJson(!chosen)}
            />
          )}
          {place.node && !isRequired && (
            <IconButton
              icon={IconX}
              label={`Remove ${label}`}
              onClick={() => onChange(removeValue(text, path))}
            />
          )}
        </span>
      </div>
      <Help>{place.schemas.find(({ description }) => description)?.description}</Help>
      <Value place={place} asJson={chosen} {...position} />
    </div>
  );
}

function Items({ place: { path, node } }: { place: Place }): ReactNode {
  const { schema, kind, tree, text, onChange } = use(Form);
  const count = node?.children?.length ?? 0;
  function add(): void {
    const blank = blankOf(schemasAt(schema, kind, tree, [...path, count]));
    onChange(
      node?.type === 'array' ? insertItem(text, path, count, blank) : setValue(text, path, `[${blank}]`),
    );
  }
  return (
    <div className={classes.fields}>
      {Array.from({ length: count }, (_, at) => (
        <Field key={at} path={[...path, at]} isEntry />
      ))}
      <Button
        size="compact-xs"
        variant="default"
        aria-label={`Add to ${useLabel(path)}`}
        leftSection={<IconPlus size={13} />}
        onClick={add}
      >
        Add
      </Button>
    </div>
  );
}

function NewKey({ place: { path, node } }: { place: Place }): ReactNode {
  const { schema, kind, tree, text, onChange } = use(Form);
  const [key, setKey] = useState('');
  const label = useLabel(path);
  const isFree = key !== '' && !descend(node, key);
  function add(): void {
    if (!isFree) return;
    onChange(setValue(text, [...path, key], blankOf(schemasAt(schema, kind, tree, [...path, key]))));
    setKey('');
  }
  return (
    <Group gap={6} wrap="nowrap">
      <TextInput
        size="xs"
        flex={1}
        aria-label={`New key in ${label}`}
        placeholder="New key"
        value={key}
        onChange={({ target }) => setKey(target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter') return;
          // In a dialog, it would submit that.
          event.preventDefault();
          add();
        }}
      />
      <Button size="xs" variant="default" aria-label={`Add to ${label}`} disabled={!isFree} onClick={add}>
        Add
      </Button>
    </Group>
  );
}

function TypeChoice({ place: { path, node, schemas } }: { place: Place }): ReactNode {
  const form = use(Form);
  const variants = variantsOf(schemas);
  const type =
    stringOf(descend(node, 'type')) ?? (variants.find((each) => each.default)?.const as string | undefined);
  const types = [...new Set([...variants.map((each) => each.const as string), ...(type ? [type] : [])])];
  return (
    <div className={classes.field}>
      <Select
        size="xs"
        searchable
        aria-label={useLabel([...path, 'type'])}
        classNames={{ input: classes.input }}
        placeholder="Choose a type…"
        nothingFoundMessage="No such type"
        allowDeselect={false}
        data={types.sort()}
        value={type ?? null}
        onChange={(chosen) => chosen && form.onChange(withType(form, path, chosen))}
      />
      <Help>{variants.find((each) => each.const === type)?.description}</Help>
    </div>
  );
}

/** The options that are required or set come first. Their order then holds, so that no field moves while it is typed in. */
function Options({ place }: { place: Place }): ReactNode {
  const { path, node, schemas } = place;
  const form = use(Form);
  const hidden = [
    ...(variantsOf(schemas).length > 0 ? ['type'] : []),
    ...(path === form.path ? (form.without ?? []) : []),
  ];
  const known = Object.keys(propertiesOf(schemas));
  const required = schemas.flatMap((each) => each.required ?? []);
  const written = keysOf(node);
  const [first] = useState([...new Set([...written, ...required])]);
  const [showsAll, setShowsAll] = useState(false);
  const isOpen = schemas.some(({ additionalProperties }) => typeof additionalProperties === 'object');
  const keys = [...new Set([...first, ...known, ...written])].filter(
    (key) => !hidden.includes(key) && (known.includes(key) || written.includes(key)),
  );
  const rest = keys.filter((key) => !first.includes(key) && !written.includes(key));
  const [canFold] = useState(rest.length > FEW_OPTIONS);
  return (
    <>
      {keys
        .filter((key) => showsAll || !canFold || !rest.includes(key))
        .map((key) => (
          <Field
            key={key}
            path={[...path, key]}
            isRequired={required.includes(key)}
            isEntry={!known.includes(key)}
            before={first
              .slice(first.indexOf(key) + 1 || first.length)
              .find((next) => written.includes(next))}
          />
        ))}
      {isOpen && <NewKey place={place} />}
      {canFold && (
        <Button
          size="compact-xs"
          variant="default"
          aria-expanded={showsAll}
          leftSection={showsAll ? <IconChevronUp size={13} /> : <IconChevronDown size={13} />}
          onClick={() => setShowsAll(!showsAll)}
        >
          {showsAll ? 'Fewer options' : countOf(rest.length, 'more option')}
        </Button>
      )}
    </>
  );
}

/** The choice of type stays while the options under it are exchanged, and keeps the focus. */
function Fields({ place }: { place: Place }): ReactNode {
  return (
    <div className={classes.fields}>
      {variantsOf(place.schemas).length > 0 && <TypeChoice place={place} />}
      <Options key={stringOf(descend(place.node, 'type'))} place={place} />
    </div>
  );
}

function Top({ path }: { path: JSONPath }): ReactNode {
  const place = usePlace(path);
  return <Value place={place} asJson={shapeOf(place) !== 'object'} isEntry />;
}

/** A form for one value in a JSON text. It edits the text in place, so all that it does not touch stays as written. */
export function SchemaForm(props: SchemaFormProps): ReactNode {
  const tree = useMemo(() => treeOf(props.text), [props.text]);
  return (
    <Form value={{ ...props, tree }}>
      <Fieldset variant="unstyled" miw={0} disabled={props.isReadOnly}>
        <Top path={props.path} />
      </Fieldset>
    </Form>
  );
}
