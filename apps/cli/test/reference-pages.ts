// The generated pages on the command and the APIs.
import { Help } from 'commander';

const NOTE = '<!-- Generated. To update it: UPDATE_DOCS=1 npm test -- manual -->';

const cell = (text = '') => text.replaceAll('|', '\\|').replace(/\s+/g, ' ');
const code = (text) => `\`${text}\``;
const table = (head, rows) =>
  rows.length === 0
    ? []
    : [head, head.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
const page = (title, lead, sections) => [`# ${title}`, NOTE, lead, ...sections.flat()].join('\n\n');

export const leavesOf = (command) =>
  command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];

export function commandPage(tahini) {
  const help = new Help();
  const sections = leavesOf(tahini).map((command) =>
    [
      `## ${code(help.commandUsage(command).replace(' [options]', ''))}`,
      command.description(),
      table(
        ['Give', 'Meaning'],
        [
          ...help
            .visibleArguments(command)
            .map((each) => [code(each.name()), help.argumentDescription(each)]),
          ...command.options.map((each) => [code(each.flags), help.optionDescription(each)]),
        ],
      ),
    ].flat(),
  );
  return page('The command', 'Its variables and exit statuses are [here](api.md#the-command).', sections);
}

export function restPage({ paths }) {
  const byTag = new Map();
  for (const [path, operations] of Object.entries(paths))
    for (const [method, { tags, summary, parameters, servers }] of Object.entries(operations)) {
      const query = parameters.filter((each) => each.in === 'query').map(({ name }) => code(name));
      const row = [
        code(`${method.toUpperCase()} ${servers ? '' : '/api'}${path}`),
        summary,
        query.join(', '),
      ];
      byTag.set(tags[0], [...(byTag.get(tags[0]) ?? []), row]);
    }
  const sections = [...byTag].map(([tag, rows]) => [
    `## ${tag}`,
    table(['Route', 'What it does', 'Query'], rows),
  ]);
  return page(
    'REST',
    'Bodies and replies are in `GET /api/openapi.json`. See also [the introduction](api.md#rest).',
    sections,
  );
}

export function graphqlPage(schema) {
  const sections = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()].map(
    (type) => [
      `## ${type.name}`,
      Object.values(type.getFields())
        .map(({ name, args, type: gives, description }) => {
          const given =
            args.length > 0 ? `(${args.map((each) => `${each.name}: ${each.type}`).join(', ')})` : '';
          return `- ${code(`${name}${given}: ${gives}`)} ${cell(description ?? '')}`;
        })
        .join('\n'),
    ],
  );
  const lead =
    'The types are in [the schema](../services/gateway/schema.graphql). See also [the introduction](api.md#graphql).';
  return page('GraphQL', lead, sections);
}
