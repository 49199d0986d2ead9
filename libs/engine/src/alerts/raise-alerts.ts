import type { Catalog } from '@tahini/config';
import {
  type AlertRule,
  type AlertSubject,
  listAlertRules,
  lockAlertRules,
  queueAlert,
  readFailures,
  readRunRevision,
  readStandings,
  saveTroubles,
  type Standing,
  type WatchingRule,
} from '@tahini/store';
import type { Hub } from '../hub';

const QUOTED_CHARACTERS = 500;

type News = Record<'failed' | 'overdue' | 'recovered', AlertSubject[]>;

/** Not by a regular expression, which would take exponential time over many stars. */
function fits(pattern: string, id: string): boolean {
  const [head, ...parts] = pattern.split('*') as [string, ...string[]];
  const tail = parts.pop();
  if (tail === undefined) return id === head;
  let end = head.length;
  for (const part of parts) {
    const start = id.indexOf(part, end);
    if (start < 0) return false;
    end = start + part.length;
  }
  return id.startsWith(head) && id.endsWith(tail) && end + tail.length <= id.length;
}

/** A pipe that cannot run makes no run that would fail. */
function withConfig(catalog: Catalog, standing: Standing): Standing {
  const pipe = standing.kind === 'pipe' ? catalog.pipes.get(standing.id) : undefined;
  if (!pipe) return standing;
  const isDisabled =
    standing.isDisabled || pipe.role === 'publisher' || (pipe.role === 'pump' && pipe.pump.mode === 'off');
  if (catalog.canRun(pipe)) return { ...standing, isDisabled };
  return { ...standing, isDisabled, status: 'failed', error: 'Its config keeps it from running.' };
}

const isOverdue = ({ overdueMinutes }: AlertRule, { isDisabled, idleMinutes }: Standing): boolean =>
  overdueMinutes !== null && !isDisabled && idleMinutes > overdueMinutes;

/** `failures` has the pipes that failed since the last look, though they may be well again. */
function judge(
  rule: WatchingRule,
  standings: Standing[],
  failures: Map<string, string>,
): { news: News; troubles: string[] } {
  const news: News = { failed: [], overdue: [], recovered: [] };
  const told = new Set(rule.troubles);
  const troubles: string[] = [];
  for (const standing of standings) {
    const { kind, id, status, error } = standing;
    if (!rule.watches.some((pattern) => fits(pattern, id))) continue;
    const [failed, overdue] = [`failed ${kind} ${id}`, `overdue ${kind} ${id}`];
    const failure = status === 'failed' ? (error ?? '') : kind === 'pipe' ? failures.get(id) : undefined;
    const hasFailed = rule.onFailure && failure !== undefined;
    const [isFailing, isLate] = [rule.onFailure && status === 'failed', isOverdue(rule, standing)];

    if (hasFailed && !told.has(failed))
      news.failed.push({ kind, id, detail: failure.slice(0, QUOTED_CHARACTERS) });
    if (isLate && !told.has(overdue))
      news.overdue.push({ kind, id, detail: `No run has ended for over ${rule.overdueMinutes} min.` });
    if (isFailing) troubles.push(failed);
    if (isLate) troubles.push(overdue);
    const hasRunAgain = told.has(overdue) && standing.idleMinutes <= (rule.overdueMinutes ?? 0);
    if (
      rule.onRecovery &&
      status === 'succeeded' &&
      !isLate &&
      (hasFailed || told.has(failed) || hasRunAgain)
    )
      news.recovered.push({ kind, id, detail: null });
  }
  return { news, troubles };
}

/** An alert commits with the note that it was raised, under the rule's lock, so any number of workers raise it once. */
export async function raiseAlerts(hub: Hub): Promise<void> {
  if (!(await listAlertRules(hub.store)).some(({ isEnabled }) => isEnabled)) return;
  const catalog = await hub.catalog();
  if (catalog.contents.isTrial) return;
  await hub.store.transaction(async (tx) => {
    const rules = await lockAlertRules(tx);
    if (rules.length === 0) return;
    const seenRevision = await readRunRevision(tx);
    const standings = (await readStandings(tx)).map((standing) => withConfig(catalog, standing));
    for (const rule of rules) {
      const { news, troubles } = judge(
        rule,
        standings,
        await readFailures(tx, rule.seenRevision, seenRevision),
      );
      for (const event of ['failed', 'overdue', 'recovered'] as const)
        if (news[event].length > 0) await queueAlert(tx, rule, event, news[event]);
      await saveTroubles(tx, { ...rule, troubles, seenRevision });
    }
  });
}
