import { defineNode, definePlugin, didYouMean, type EarlierStep, Problem } from 'tahini/sdk';
import { Letter } from './letter';

interface Config {
  from: string;
  to: string[];
  subject?: string;
  text?: string;
  results?: string[];
  rows: number;
  skip_if_empty: boolean;
}

function chosen(steps: EarlierStep[], name: string): EarlierStep {
  for (const step of steps) {
    const result = step.results.find((each) => `${step.id}/${each.name}` === name);
    if (result || step.id === name) return result ? { ...step, results: [result] } : step;
  }
  const names = steps.flatMap(({ id, results }) => [id, ...results.map((each) => `${id}/${each.name}`)]);
  throw new Problem('unknown-result', {
    problem: `No earlier step or result is called "${name}".`,
    remedy:
      didYouMean(name, names) ??
      (names.length > 0 ? `There are: ${names.join(', ')}.` : 'Move this step down.'),
  });
}

const send = defineNode<Config>({
  async execute({ config, connection, earlierSteps, runset, runId, hubUrl, signal, log }) {
    const earlier = await earlierSteps();
    const steps = config.results?.map((name) => chosen(earlier, name)) ?? earlier;
    const results = steps.flatMap((step) => step.results);
    if (config.skip_if_empty && results.every(({ kind, rowCount }) => kind === 'table' && rowCount === 0))
      return log('Sent nothing, since there is nothing to show.');

    const letter = new Letter(config.rows);
    if (config.text) letter.addText(config.text);
    letter.addCounts(steps);
    for (const step of steps) for (const result of step.results) await letter.addResult(step.name, result);
    const page = hubUrl && `${hubUrl}/runsets/${encodeURIComponent(runset.id)}?tab=runs&run=${runId}`;
    letter.addFooter(`Run ${runId} of ${runset.name}`, page);
    for (const name of letter.leftOut)
      log(`${name} is not attached, since the mail would be too large.`, 'warning');

    const { from, to, subject = `${runset.name}, run ${runId}` } = config;
    await connection!.sendMail!({ from, to, subject, ...letter.content }, signal);
    log(`Sent to ${to.join(', ')}.`);
  },
});

export default definePlugin({ nodes: { 'email.send': send } });
