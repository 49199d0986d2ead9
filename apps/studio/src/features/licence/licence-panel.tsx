import { Accordion, Box, Code, ScrollArea, Text } from '@mantine/core';
import { useFetch } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { countOf, formatBytes, formatCount } from '../../design/figures';
import { Fact, Facts, Panel } from '../../design/page';
import { Loaded } from '../../design/states';

const UsageQuery = graphql(`
  query HubUsage {
    hubUsage {
      pipes
      systems
      accounts
      databaseBytes
    }
    datasets {
      id
      liveCount
    }
  }
`);

interface Terms {
  name: string;
  version: string;
  licence: string;
  text: string;
}

interface Licences {
  own: Terms;
  dependencies: Terms[];
}

function PackageTerms({ name, version, licence, text }: Terms): ReactNode {
  return (
    <details>
      <Text component="summary" size="sm" py={2} style={{ cursor: 'pointer' }}>
        {name} {version}
      </Text>
      <Code block my="xs" style={{ whiteSpace: 'pre-wrap' }}>
        {text || `The package names its licence, ${licence}, and has no file with the text.`}
      </Code>
    </details>
  );
}

function AllTerms({ own, dependencies }: Licences): ReactNode {
  const groups = [...new Set(dependencies.map(({ licence }) => licence))]
    .map((licence) => ({ licence, packages: dependencies.filter((each) => each.licence === licence) }))
    .sort((a, b) => b.packages.length - a.packages.length);
  return (
    <Panel title="Terms" fills>
      <ScrollArea flex={1}>
        <Text size="sm" p="md">
          Tahini comes under the {own.licence} licence. Nothing is locked behind a key, and no usage is
          reported to anyone. It includes {countOf(dependencies.length, 'package')}, each under its own terms.
        </Text>
        <Accordion keepMounted={false}>
          {[{ licence: `Tahini: ${own.licence}`, packages: [own] }, ...groups].map(
            ({ licence, packages }) => (
              <Accordion.Item key={licence} value={licence}>
                <Accordion.Control fz="sm">
                  {licence} · {countOf(packages.length, 'package')}
                </Accordion.Control>
                <Accordion.Panel>
                  {packages.map((each) => (
                    <PackageTerms key={`${each.name} ${each.version}`} {...each} />
                  ))}
                </Accordion.Panel>
              </Accordion.Item>
            ),
          )}
        </Accordion>
      </ScrollArea>
    </Panel>
  );
}

export function LicencePanel(): ReactNode {
  const usage = useLiveQuery(UsageQuery, {});
  // The build writes the file.
  const { data, error } = useFetch<Licences>('/licences.json');
  const licences = {
    data: data ?? undefined,
    error: error ? 'The list of licences could not be fetched.' : undefined,
  };
  return (
    <>
      <Loaded answer={usage}>
        {({ hubUsage, datasets }) => (
          <Panel title="Usage">
            <Box p="md">
              <Facts>
                <Fact label="Pipes">{formatCount(hubUsage.pipes)}</Fact>
                <Fact label="Systems">{formatCount(hubUsage.systems)}</Fact>
                <Fact label="Datasets">{formatCount(datasets.length)}</Fact>
                <Fact label="Entities">
                  {formatCount(datasets.reduce((sum, each) => sum + each.liveCount, 0))}
                </Fact>
                <Fact label="Accounts">{formatCount(hubUsage.accounts)}</Fact>
                <Fact label="Database">{formatBytes(hubUsage.databaseBytes)}</Fact>
              </Facts>
            </Box>
          </Panel>
        )}
      </Loaded>
      <Loaded isAskedOnce answer={licences}>
        {(all) => <AllTerms {...all} />}
      </Loaded>
    </>
  );
}
