import { didYouMean } from '@tahini/problem';
import type { Component } from './component';
import { reportOn } from './config-document';
import type { Finding, Report } from './findings';
import { componentsOf, type Pipe } from './pipe';
import type { PipeGraph } from './pipe-graph';
import type { System } from './system';

export function checkSystem(
  {
    definition,
    systemId,
  }: { definition: Pick<Component['definition'], 'type' | 'systems'>; systemId?: string },
  systems: ReadonlyMap<string, System>,
  report: Report,
): void {
  if (systemId === undefined) return;
  const system = systems.get(systemId);
  const accepted = definition.systems!;
  if (!system) {
    const remedy = didYouMean(systemId, systems.keys()) ?? 'Create the system first.';
    report.add('error', 'unknown-system', `There is no system "${systemId}".`, remedy);
  } else if (system.component && !accepted.includes(system.component.definition.type)) {
    const problem = `The type "${definition.type}" cannot use a ${system.type}.`;
    report.add('error', 'wrong-system', problem, `Name a ${accepted.join(' or ')}.`);
  }
}

/** Finds what a pipe names that is not there, or that another pipe claims too. */
export function checkReferences(
  pipe: Pipe,
  systems: ReadonlyMap<string, System>,
  graph: PipeGraph,
  tableDatasets: ReadonlyMap<string, unknown>,
): Finding[] {
  const report = reportOn(pipe.document);
  for (const component of pipe.plan ? componentsOf(pipe.plan) : [])
    checkSystem(component, systems, report.at(...component.path, 'system'));

  for (const id of graph
    .inputsOf(pipe)
    .filter(
      (each) =>
        graph.writersOf(each).length === 0 && !graph.holdsDeadLetters(each) && !tableDatasets.has(each),
    )) {
    const index = pipe.sourceDatasets.indexOf(id);
    const inSource = pipe.sourceType === 'dataset' ? ['dataset'] : ['datasets', index];
    const place = index < 0 ? report.at('transform') : report.at('source', ...inSource);
    const remedy =
      didYouMean(id, graph.writtenDatasets) ?? 'It reads as empty until something is posted to it.';
    place.add('warning', 'unwritten-dataset', `No pipe writes the dataset "${id}".`, remedy);
  }

  const rival = pipe.target && graph.writersOf(pipe.target.id).find((writer) => writer.id !== pipe.id);
  if (rival && pipe.target?.tracksDeletions) {
    const problem = `The pipe "${rival.id}" writes "${pipe.target.id}" too, so neither deletes what it did not see.`;
    report.at('sink').add('warning', 'shared-dataset', problem, 'Give each pipe a dataset of its own.');
  }
  return report.findings;
}
