import { didYouMean } from '@tahini/problem';
import type { Catalog } from './catalog';
import { MISSING_VARIABLE, type Finding, type Report } from './findings';
import type { FilledNode } from './node-step';
import type { Occasion } from './occasions';
import { checkSystem } from './references';
import type { Runset } from './runset';

function checkDatasets(catalog: Catalog, runset: Runset, node: FilledNode, report: Report): void {
  const { graph } = catalog;
  const later = runset.steps.slice(runset.steps.findIndex((step) => step.node?.id === node.id));
  for (const { path, datasetId } of node.reads) {
    const [place, writers] = [report.at('config', ...path), graph.writersOf(datasetId)];
    const late = writers.find(({ id }) => later.some(({ pipeId }) => pipeId === id));
    if (late) {
      const problem = `"${node.id}" reads what "${late.id}" writes, and runs before it.`;
      place.add('warning', 'step-order', problem, 'Move it down, or it is always one run behind.');
    } else if (
      writers.length === 0 &&
      !graph.holdsDeadLetters(datasetId) &&
      !catalog.tableDatasets.has(datasetId)
    ) {
      const remedy = didYouMean(datasetId, graph.writtenDatasets);
      place.add('warning', 'unwritten-dataset', `No pipe writes the dataset "${datasetId}".`, remedy);
    }
  }
  for (const [table, id] of Object.entries(node.datasets)) {
    if (
      graph.writersOf(id).length === 0 &&
      !graph.holdsDeadLetters(id) &&
      catalog.tableDatasets.get(id) === 1
    )
      continue;
    const problem = `Something else writes the dataset "${id}" too, and the table would replace all that is in it.`;
    report
      .at('datasets', table)
      .add('error', 'shared-dataset', problem, 'Give the table a dataset of its own.');
  }
}

/** Another working set may have a variable that this one lacks, so that keeps only this run from starting. */
const findingsWith = (node: FilledNode): Finding[] =>
  node.findings.map((each) => (each.code === MISSING_VARIABLE ? { ...each, code: 'step-cannot-run' } : each));

export function checkNodes(catalog: Catalog, { runset, values }: Occasion, report: Report): void {
  const taken = new Set(runset.pipeIds);
  for (const node of runset.nodesWith(values)) {
    const { id, type, stage, index, nodeType, systemId } = node;
    const place = report.at(stage, index);
    if (taken.has(id))
      place.add(
        'error',
        'repeated-step',
        `Another step is called "${id}".`,
        'Give this one an "id" of its own.',
      );
    taken.add(id);
    if (nodeType)
      checkSystem(
        { definition: { type, systems: nodeType.systems }, systemId },
        catalog.systems,
        place.at('system'),
      );
    checkDatasets(catalog, runset, node, place);
    report.findings.push(...findingsWith(node));
  }
}

export function checkScheduledNodes({ runset, values }: Occasion, report: Report): void {
  for (const node of runset.nodesWith(values)) {
    const fault = node.config ? undefined : node.findings[0];
    if (fault)
      report.add(
        'warning',
        'step-cannot-run',
        `The step "${node.id}" cannot run: ${fault.problem}`,
        fault.remedy,
      );
    if (node.nodeType?.manifest.schedule === false) {
      const problem = `The step "${node.id}" is a "${node.type}", which runs only when someone starts it.`;
      report.add(
        'error',
        'step-not-scheduled',
        problem,
        'Take it out of the runset, or delete the schedule.',
      );
    }
  }
}
