import { eventually } from '@tahini/testing';

const RUN = 'id status finishedAt steps { status error trouble progress results { id name kind } }';

/** What a user does with runsets, through the hub's API. */
export function runsetsOf(hub) {
  const get = (path) => fetch(hub.url + path, { headers: { authorization: `Bearer ${hub.token}` } });
  const runOf = async (id) => (await hub.query(`{ runsetRun(id: ${id}) { ${RUN} } }`)).runsetRun;
  const ended = (id) =>
    eventually(async () => {
      const run = await runOf(id);
      if (!run.finishedAt) throw new Error(`It has not ended: ${JSON.stringify(run)}`);
      return run;
    });
  async function start(id, caller = undefined) {
    const text = `mutation { startRunset(id: "${id}") { id } }`;
    return (caller ? (await caller.graph(text)).data : await hub.query(text)).startRunset.id;
  }
  return {
    start,
    runOf,
    ended,
    run: async (id, caller = undefined) => ended(await start(id, caller)),
    async save(config) {
      const { runset } = await hub.query(`{ runset(id: "${config._id}") { revision } }`);
      const text =
        'mutation ($text: String!, $revision: ID) { saveRunset(text: $text, revision: $revision) { id } }';
      await hub.query(text, { text: JSON.stringify(config), revision: runset?.revision });
    },
    async linesOf(step) {
      const lines = (await (await get(`/api/log?path=runsets/${step}`)).text()).split('\n');
      return lines.filter(Boolean).map((line) => JSON.parse(line).message);
    },
    async fileOf({ id }) {
      const response = await get(`/api/results/${id}`);
      return { headers: response.headers, text: await response.text() };
    },
  };
}
