import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { createFolder, loopbackCertificate } from '@tahini/testing';
import { connect, serve, systemContext } from '../../test/harness';

// test/k8s.test.ts has a real API server. This stand-in is slow, so that two applies would overlap.
test('two configs that start at once are applied one after the other', async () => {
  const certificate = await loopbackCertificate();
  const applied = [];
  await using api = await serve(async ({ method, url }, response) => {
    if (method !== 'PATCH') return response.writeHead(404).end('{}');
    applied.push(url.split('/').at(-2));
    await sleep(50);
    response.end('{}');
  }, certificate);
  await using credentials = await createFolder({ token: 'token', 'ca.crt': certificate.cert });
  Object.assign(process.env, {
    TAHINI_MICROSERVICES: 'kubernetes',
    TAHINI_KUBERNETES_CREDENTIALS: credentials.path,
    KUBERNETES_SERVICE_HOST: '127.0.0.1',
    KUBERNETES_SERVICE_PORT: String(api.port),
  });

  const context = systemContext();
  await Promise.all(
    ['old', 'new'].map(async (TOKEN) => {
      const docker = { image: 'orders', port: 5000, environment: { TOKEN } };
      await using connection = connect({ type: 'system:microservice', docker }, context);
      await connection.microservice.start();
    }),
  );
  const objects = ['services', 'secrets', 'deployments'];
  expect(applied).toEqual([...objects, ...objects]);
});
