import { once } from 'node:events';
import { createServer } from 'node:http';
import { atFileEnd } from './file-end';

/** A server on loopback. `answer` gives a value to send as JSON, or ends the response itself and gives nothing. */
export async function serve(answer) {
  const api = { answer, requests: [], url: '' };
  // Or a test that is held up could close a socket just as the hub uses it again.
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const url = new URL(request.url, api.url);
    api.requests.push(url);
    const value = await api.answer({ url, request, response });
    if (value !== undefined)
      response.setHeader('content-type', 'application/json').end(JSON.stringify(value));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atFileEnd(() => server.close().closeAllConnections());
  api.url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(api, {
    async [Symbol.asyncDispose]() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  });
}
