import { didYouMean } from '@tahini/problem';
import type { Catalog } from './catalog';
import { reportOn } from './config-document';
import type { NamedKind } from './config-kinds';
import type { Finding, Report } from './findings';
import { checkNodes, checkScheduledNodes } from './node-references';
import { type Occasion, occasionOf } from './occasions';
import type { Pipe } from './pipe';
import type { Runset } from './runset';
import type { Schedule } from './schedule';
import { type Variables, variablesNamedIn } from './variables';
import type { WorkingSet } from './working-set';

function checkExists(catalog: Catalog, kind: NamedKind, id: string | undefined, report: Report): void {
  if (id === undefined || catalog.all(kind).has(id)) return;
  const remedy = didYouMean(id, catalog.all(kind).keys()) ?? 'Create it, or take it out here.';
  report.add('error', `unknown-${kind}`, `There is no ${kind} "${id}".`, remedy);
}

/** A system's secrets and tokens belong to one address, so its config never varies. */
function checkSystemsUsing(catalog: Catalog, values: Variables, report: Report): void {
  for (const { id, document } of values.size > 0 ? catalog.systems.values() : []) {
    for (const name of variablesNamedIn(document).filter((each) => values.has(each))) {
      const problem = `The system "${id}" keeps the hub's value of "${name}". Only pipes get this one.`;
      const remedy = 'Make a system for each address, and let the pipes name theirs with $ENV().';
      report.at(name).add('warning', 'system-variable', problem, remedy);
    }
  }
}

function checkParameters(
  catalog: Catalog,
  { pipeIds, nodes }: Runset,
  parameters: Variables,
  report: Report,
): void {
  checkSystemsUsing(catalog, parameters, report);
  // A node is given them all.
  if (parameters.size === 0 || nodes.some(({ nodeType }) => nodeType)) return;
  const pipes = pipeIds.flatMap((id) => catalog.pipes.get(id) ?? []);
  const used = new Set(pipes.flatMap(({ variableNames }) => variableNames));
  for (const name of [...parameters.keys()].filter((each) => !used.has(each))) {
    const problem = `No pipe of the runset has $ENV(${name}).`;
    report.at(name).add('warning', 'unused-parameter', problem, didYouMean(name, used));
  }
}

/** A warning, since the pipe and the values can be saved only one at a time. A run is refused. */
function checkVariant(catalog: Catalog, pipe: Pipe, { values }: Occasion, report: Report): void {
  const obstacle = catalog.obstacleOf(pipe.withValues(values));
  if (obstacle)
    report.add(
      'warning',
      'step-cannot-run',
      `The pipe "${pipe.id}" cannot run: ${obstacle.problem}`,
      obstacle.remedy,
    );
}

function checkOrder(catalog: Catalog, pipe: Pipe, later: ReadonlySet<string>, report: Report): void {
  const { graph } = catalog;
  const feeder = graph.feedersOf(pipe).find(({ id }) => later.has(id));
  if (!feeder || graph.downstreamOf(pipe).some(({ id }) => id === feeder.id)) return;
  const problem = `"${pipe.id}" reads what "${feeder.id}" writes, and runs before it.`;
  report.add('warning', 'step-order', problem, 'Move it down, or it is always one run behind.');
}

function checkEarlyEffects(catalog: Catalog, pipe: Pipe, report: Report): void {
  if (!pipe.target && pipe.plan) {
    const problem = `"${pipe.id}" sends its entities out of the hub before the pipelines have finished.`;
    report.add('warning', 'early-push', problem, 'Make it a pusher.');
  }
  const stray = catalog.graph
    .downstreamOf(pipe)
    .find(({ id, role, target }) => role === 'pump' && !target && catalog.ownersOf(id).length === 0);
  if (!stray) return;
  const problem = `"${stray.id}" sends on what "${pipe.id}" writes, also after a failure or a dry run.`;
  report.add('warning', 'stray-pusher', problem, 'Make it a pusher.');
}

export function checkRunset(catalog: Catalog, runset: Runset): Finding[] {
  const report = reportOn(runset.document);
  const occasion = occasionOf(catalog.all('working-set'), runset);
  checkExists(catalog, 'working-set', runset.workingSetId, report.at('working_set'));
  checkParameters(catalog, runset, runset.parameters, report.at('parameters'));
  const later = new Set(runset.pipeIds);
  for (const { stage, index, pipeId } of runset.steps) {
    if (pipeId === undefined) continue;
    const [pipe, place] = [catalog.pipes.get(pipeId), report.at(stage, index)];
    later.delete(pipeId);
    checkExists(catalog, 'pipe', pipeId, place);
    if (!pipe) continue;
    if (pipe.role !== 'pump') {
      const problem = `"${pipeId}" is a ${pipe.role}, so nothing can run it.`;
      place.add('error', 'no-pump', problem, 'Take it out of the runset.');
      continue;
    }
    const { mode, cron_expression: cron, schedule_interval: interval } = pipe.pump;
    if (mode === 'off')
      place.add('warning', 'step-cannot-run', `The pump of "${pipeId}" is off.`, 'Change its "mode".');
    else if (cron !== undefined || interval !== undefined)
      place.add(
        'warning',
        'unused-option',
        `"${pipeId}" runs only with its runset, not at the times in its "pump".`,
        'Give the runset a schedule.',
      );
    checkVariant(catalog, pipe, occasion, place);
    checkOrder(catalog, pipe, later, place);
    if (stage !== 'pushers') checkEarlyEffects(catalog, pipe, place);
  }
  checkNodes(catalog, occasion, report);
  return [...runset.findings, ...report.findings];
}

export function checkSchedule(catalog: Catalog, schedule: Schedule): Finding[] {
  const report = reportOn(schedule.document);
  checkExists(catalog, 'runset', schedule.runsetId, report.at('runset'));
  checkExists(catalog, 'working-set', schedule.workingSetId, report.at('working_set'));
  const runset = catalog.all('runset').get(schedule.runsetId ?? '');
  if (!runset) return [...schedule.findings, ...report.findings];
  checkParameters(catalog, runset, schedule.parameters, report.at('parameters'));
  const occasion = occasionOf(catalog.all('working-set'), runset, { schedule });
  for (const pipe of runset.pipeIds.flatMap((id) => catalog.pipes.get(id) ?? []))
    checkVariant(catalog, pipe, occasion, report.at('runset'));
  checkScheduledNodes(occasion, report.at('runset'));
  return [...schedule.findings, ...report.findings];
}

export function checkWorkingSet(catalog: Catalog, { document, variables, findings }: WorkingSet): Finding[] {
  const report = reportOn(document);
  checkSystemsUsing(catalog, variables, report.at('variables'));
  return [...findings, ...report.findings];
}
