// Stand-ins on loopback that refuse every login, each in its protocol, and quote the secret as they do.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { serve } from '@tahini/testing';

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const int32 = (number) => Buffer.from(number.toString(16).padStart(8, '0'), 'hex');
const sized = (...parts) => bytes(int32(bytes(...parts).length), ...parts);
const ber = (tag, ...parts) => bytes([tag, bytes(...parts).length], ...parts);

const SASL_HANDSHAKE = 17;

const protocols = (words) => ({
  postgresql(socket) {
    const fields = `SFATAL\0C28P01\0M${words}\0\0`;
    socket.once('data', () => socket.end(bytes('E', int32(bytes(fields).length + 4), fields)));
  },
  mysql(socket) {
    const error = bytes([0xff, 0x15, 0x04], '#28000', words);
    socket.end(bytes([error.length, 0, 0, 0], error));
  },
  smtp: (socket) => socket.end(`554 ${words}\r\n`),
  ldap: (socket) =>
    socket.once('data', (request) => {
      const messageId = request.subarray(2, 4 + request[3]);
      socket.write(ber(0x30, messageId, ber(0x61, ber(0x0a, [49]), ber(4), ber(4, words))));
    }),
  kafka: (socket) =>
    socket.on('data', (request) => {
      const id = request.subarray(8, 12);
      if (request.readInt16BE(4) === SASL_HANDSHAKE)
        socket.write(sized(id, [0, 0], int32(1), [0, 5], 'PLAIN'));
      else socket.write(sized(id, [0, 0, 58, bytes(words).length + 1], words, [1], Buffer.alloc(9)));
    }),
  // SQL Server's and Oracle's drivers get the words where they expect a packet.
  other: (socket) => socket.once('data', () => socket.end(words)),
});

export async function startTelltales(secret) {
  const words = `Refused ${secret} here`;
  const servers = {};
  for (const [name, answer] of Object.entries(protocols(words))) {
    servers[name] = createServer((socket) => answer(socket.on('error', () => {}))).listen(0, '127.0.0.1');
    await once(servers[name], 'listening');
  }
  const web = await serve(({ url, request, response }) => {
    const status = Number(/status-(\d+)/.exec(url.pathname)?.[1] ?? web.status);
    const { authorization, 'x-key': key } = request.headers;
    response.writeHead(status, { 'content-type': 'application/json', 'x-echo': secret });
    response.end(JSON.stringify({ id: 1, message: words, url: request.url, authorization, key }));
  });
  web.status = 403;
  const speaksHttp = /^(url|rest|microservice|elasticsearch|solr|song|twilio)$/;
  return {
    web,
    serverFor: (id) => ({
      port: speaksHttp.test(id)
        ? Number(new URL(web.url).port)
        : (servers[id] ?? servers.other).address().port,
    }),
    async [Symbol.asyncDispose]() {
      for (const server of Object.values(servers)) server.close();
      await web[Symbol.asyncDispose]();
    },
  };
}
