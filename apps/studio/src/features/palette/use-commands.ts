import { useMantineColorScheme } from '@mantine/core';
import { type Icon, IconBraces, IconPlus, IconSunMoon } from '@tabler/icons-react';
import Router, { useRouter } from 'next/router';
import { graphql } from '../../api/graphql';
import { useRights } from '../../api/rights';
import { useLatest } from '../../api/use-latest';
import { useLiveQuery } from '../../api/use-live-query';
import { type Kind, kindIcons } from '../../design/links';
import type { AnyStatus } from '../../design/status';
import { routes } from '../../routes';
import { askToLeave } from '../editor/drafts';
import { pumpIcons } from '../pipes/pipe-actions';
import { applies, type Pump, PumpFields, pumpWords, useOperate } from '../pipes/pump';
import { useSections } from '../settings/sections';
import { settings, usePlaces } from '../shell/places';
import { rank } from './rank';

export interface Command {
  label: string;
  /** What it is, in a word. */
  kind: string;
  icon: Icon;
  detail?: string;
  status?: AnyStatus;
  run: () => void;
}

const NamesQuery = graphql(
  `
    query Names($seesRunsets: Boolean!) {
      pipes {
        ...Pump
      }
      datasets {
        id
      }
      mappings {
        id
      }
      systems {
        id
      }
      runsets @include(if: $seesRunsets) {
        id
      }
    }
  `,
  [PumpFields],
);
const EntitiesQuery = graphql(`
  query PaletteEntities($text: String!) {
    searchEntities(text: $text, first: 8, perDataset: 3) {
      datasetId
      entityId
      field
      excerpt
    }
  }
`);

const shortestEntitySearch = 2;
const entityDelayMs = 200;
const mostShown = 20;
/** Restart and Delete are left to the pipe's menu, which says what they affect. */
const operations = ['START', 'STOP', 'ENABLE', 'DISABLE'] as const;

function goTo(href: string): () => void {
  const go = (): void => void Router.push(href);
  return () => (href.split('?')[0] === location.pathname ? go() : askToLeave(go));
}

const named = (kind: Kind, id: string): Command => ({
  label: id,
  kind,
  icon: kindIcons[kind],
  run: goTo(routes[kind](id)),
});

const creations: Command[] = [
  { label: 'New pipe', kind: 'command', icon: IconPlus, run: goTo(routes.newPipe()) },
  { label: 'New system', kind: 'command', icon: IconPlus, run: goTo(routes.newSystem) },
];

/** What the palette offers for a search, the best first. */
export function useCommands(search: string): { commands: Command[]; isComplete: boolean; error?: string } {
  const { pathname, query } = useRouter();
  const { setColorScheme } = useMantineColorScheme();
  const { mayOnHub } = useRights();
  const pages: Command[] = [
    ...[...usePlaces(), settings].map(({ label, icon, href }) => ({
      label,
      kind: 'page',
      icon,
      run: goTo(href),
    })),
    ...(mayOnHub('write_config') ? creations : []),
  ];
  const settingsPages = useSections().map(([tab, label]) => ({
    label,
    kind: 'settings',
    icon: settings.icon,
    run: goTo(routes.setting(tab)),
  }));
  const operate = useOperate({ tellsSuccess: true });
  const { data, error } = useLiveQuery(NamesQuery, { seesRunsets: mayOnHub('read_config') });
  const { pipes = [], datasets = [], systems = [], mappings = [], runsets = [] } = data ?? {};
  const text = search.trim();
  // A pipe's commands show only after their whole verb, so that a search for a name never runs one.
  const verbs = operations.filter((operation) => operation === text.split(' ')[0]!.toUpperCase());
  const seeksEntities = text.length >= shortestEntitySearch;
  const hits = useLatest(EntitiesQuery, seeksEntities ? { text } : undefined, { delayMs: entityDelayMs });
  const areHitsIn = hits.variables?.text === text;

  const commandsOf = (pipe: Pump, wanted: readonly (typeof operations)[number][]): Command[] =>
    wanted
      .filter((operation) => applies(operation, pipe))
      .map((operation) => ({
        label: `${pumpWords[operation].verb} ${pipe.id}`,
        kind: 'command',
        icon: pumpIcons[operation],
        run: () => void operate(operation, [pipe.id]),
      }));
  const themes = (['dark', 'light', 'auto'] as const).map((scheme) => ({
    label: scheme === 'auto' ? 'Use the system’s theme' : `Use the ${scheme} theme`,
    kind: 'command',
    icon: IconSunMoon,
    run: () => setColorScheme(scheme),
  }));

  if (!text) {
    // These come last, so that Enter on a palette that has just opened changes nothing.
    const here = pipes.filter(({ id }) => pathname === '/pipes/[id]' && id === query.id);
    return {
      commands: [...pages, ...here.flatMap((pipe) => commandsOf(pipe, operations)), ...themes],
      isComplete: true,
      error,
    };
  }
  const found = rank<Command>(
    [
      ...pages,
      ...settingsPages,
      ...themes,
      ...pipes.map(({ id, status }) => ({ ...named('pipe', id), status })),
      ...datasets.map(({ id }) => named('dataset', id)),
      ...mappings.map(({ id }) => named('mapping', id)),
      ...runsets.map(({ id }) => named('runset', id)),
      ...systems.map(({ id }) => named('system', id)),
      ...pipes.flatMap((pipe) => commandsOf(pipe, verbs)),
    ],
    text,
  );
  const entities = ((areHitsIn && hits.data?.searchEntities) || []).map(
    ({ datasetId, entityId, field, excerpt }) => ({
      label: entityId,
      kind: 'entity',
      icon: IconBraces,
      detail: `in ${datasetId}${field === '_id' ? '' : ` · ${field}: ${excerpt}`}`,
      run: goTo(routes.dataset(datasetId, { entity: entityId })),
    }),
  );
  return {
    commands: [...found.slice(0, mostShown), ...entities],
    isComplete: !!data && (areHitsIn || !seeksEntities),
    error: error ?? (areHitsIn ? hits.error : undefined),
  };
}
