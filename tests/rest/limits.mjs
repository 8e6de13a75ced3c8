// Each stated limit, and kernels that misbehave.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { test } from 'node:test';

import { blames, device, endlessJob, smallJob, startDaemon, underWine, until } from './daemon.mjs';

/** @param {number | string} length */
const jobOf = (length) => ({ ...smallJob, args: { a: 1, x: `zeros:${length}`, y: 'like:x' } });

test('limits on requests and on what is stored', async (t) => {
  const daemon = await startDaemon(t, {
    flags: [
      '--allow-jobs',
      '--workers=1',
      '--max-body=8K',
      '--max-source=1K',
      '--max-data=100K',
      '--max-storage=256K',
      '--max-queue=2',
      '--keep-jobs=5',
      '--max-connections=8',
    ],
  });
  await daemon.register();

  await t.test('a body, a source, an upload and nesting', async () => {
    const padded = (/** @type {number} */ bytes) => Buffer.from('{"source":""}'.padEnd(bytes));
    await daemon.expect(200, 'POST', 'checks', padded(8192));
    for (const bytes of [8193, 20 << 20])
      await blames(
        daemon.expect(413, 'POST', 'checks', padded(bytes)),
        undefined,
        /max-body is 8192/,
      );
    await daemon.expect(200, 'POST', 'checks', { source: ' '.repeat(1024) });
    await blames(
      daemon.expect(413, 'POST', 'checks', { source: ' '.repeat(1025) }),
      'source',
      /max-source/,
    );
    await blames(
      daemon.expect(413, 'PUT', 'data/a.bin', Buffer.alloc(102401)),
      undefined,
      /max-data/,
    );
    const nested = (/** @type {number} */ depth) =>
      Buffer.from('['.repeat(depth) + ']'.repeat(depth));
    await daemon.expect(422, 'POST', 'checks', nested(32));
    await blames(daemon.expect(413, 'POST', 'checks', nested(33)), undefined, /32 deep/);
    await daemon.expect(200, 'POST', 'checks', { source: `/* " ${'['.repeat(99)} */` });
  });

  await t.test(
    'a body is refused by its length alone, or once its chunks pass the limit',
    async () => {
      const announced = daemon.open('POST', 'checks', { headers: { 'Content-Length': 1e12 } });
      announced.flushHeaders();
      assert.equal((await daemon.receive(announced)).status, 413);
      const chunked = daemon.open('POST', 'checks');
      for (let count = 0; count < 100; count++) chunked.write(' '.repeat(1000));
      assert.equal((await daemon.receive(chunked.end())).status, 413);
    },
  );

  await t.test('connections', async () => {
    /** @type {net.Socket[]} */
    const sockets = [];
    const connect = async () => {
      const socket = net.connect(Number(new URL(daemon.url).port), '127.0.0.1');
      sockets.push(socket);
      await once(socket, 'connect');
    };
    while (sockets.length < 8) await connect();
    // A connection of an earlier test may still have held a place when these came.
    while ((await daemon.send('GET', '/healthz')).status === 200 && sockets.length < 16)
      await connect();
    await blames(daemon.expect(429, 'GET', '/healthz'), undefined, /max-connections is 8/);
    await Promise.all(sockets.map((socket) => once(socket.resume().end(), 'close')));
    await until(async () => (await daemon.send('GET', '/healthz')).status === 200);
  });

  await t.test('the queue', async () => {
    const running = await daemon.startEndlessJob();
    await daemon.expect(202, 'POST', 'jobs', smallJob);
    const { id } = await daemon.expect(202, 'POST', 'jobs', smallJob);
    const refused = await daemon.send('POST', 'jobs', { body: smallJob });
    assert.deepEqual([refused.status, refused.headers['retry-after']], [429, '1']);
    await daemon.expect(200, 'POST', `jobs/${running}/cancel`);
    assert.equal((await daemon.finished(`jobs/${id}`)).state, 'done');
  });

  await t.test('only the latest jobs are kept', async () => {
    for (let count = 0; count < 4; count++) await daemon.compute();
    assert.deepEqual(
      (await daemon.get('jobs')).jobs.map((/** @type {any} */ job) => job.id),
      [7, 6, 5, 4, 3],
    );
  });

  await t.test('old jobs make room, and nothing else does', async () => {
    assert.match((await daemon.run(jobOf(30000))).error, /max-data/);
    const large = await daemon.run(jobOf(25000));
    await daemon.expect(201, 'PUT', 'data/a.bin', Buffer.alloc(100000));
    await daemon.get(`jobs/${large.id}`);
    await daemon.expect(201, 'PUT', 'data/b.bin', Buffer.alloc(100000));
    await daemon.expect(404, 'GET', `jobs/${large.id}`);

    const small = await daemon.run(smallJob);
    await blames(
      daemon.expect(507, 'PUT', 'data/c.bin', Buffer.alloc(100000)),
      undefined,
      /max-storage/,
    );
    const homeless = await daemon.run(jobOf(25000));
    assert.deepEqual([homeless.state, homeless.cause], ['failed', 'storage']);
    await daemon.get(`jobs/${small.id}/outputs/y`);
    await daemon.expect(200, 'PUT', 'data/b.bin', Buffer.alloc(100000));
    for (const target of [
      'data/a.bin',
      'data/b.bin',
      'kernels/kernels',
      `jobs/${small.id}`,
      `jobs/${homeless.id}`,
    ])
      await daemon.expect(204, 'DELETE', target);
    assert.equal((await daemon.get('status')).stored_bytes, 0);
  });
});

test('only so much is in memory for slow peers', async (t) => {
  const daemon = await startDaemon(t, { flags: ['--max-data=16M', '--max-body=1K'] });
  const bytes = Buffer.alloc(16 << 20);
  await daemon.expect(201, 'PUT', 'data/a.bin', bytes);
  const readers = [1, 2, 3, 4].map(() => daemon.open('GET', 'data/a.bin').end());
  await Promise.all(readers.map((reader) => once(reader, 'response')));
  await blames(daemon.expect(429, 'GET', 'data/a.bin'), undefined, /too many downloads/);
  readers.forEach((reader) => reader.on('error', () => {}).destroy());

  // So many that the sockets' own buffers cannot hide what is over the limit.
  const writers = Array.from({ length: 12 }, () => daemon.open('PUT', 'data/b.npy'));
  await Promise.all(
    writers.map(
      (writer) =>
        new Promise((sent) => {
          writer.write(bytes, sent);
        }),
    ),
  );
  const answers = await Promise.all(writers.map((writer) => daemon.receive(writer.end())));
  assert.deepEqual(new Set(answers.map((answer) => answer.status)), new Set([422, 429]));
  await daemon.expect(200, 'PUT', 'data/a.bin', bytes);
  await until(async () => (await daemon.send('GET', 'data/a.bin')).status === 200);
});

const skip = underWine && 'a limit on the size of files kills a process of Wine';
test('a full disk loses nothing', { skip }, async (t) => {
  const daemon = await startDaemon(t, { fileBlocks: 2000 });
  await daemon.register();
  await blames(
    daemon.expect(507, 'PUT', 'data/a.bin', Buffer.alloc(4 << 20)),
    undefined,
    /disk is full/,
  );
  await daemon.get('kernels/kernels');
  await daemon.expect(201, 'PUT', 'data/a.bin', Buffer.alloc(10));
});

test('a kernel fails only its own job', async (t) => {
  const daemon = await startDaemon(t, {
    flags: ['--allow-jobs', '--workers=1', '--max-job-memory=400M'],
  });
  await daemon.register();

  /** @type {[string, object, string, RegExp][]} */
  const cases = [
    ['loops for ever', { ...endlessJob, timeout_seconds: 0.5 }, 'timeout', /0\.5 seconds/],
    ['asks for a terabyte', jobOf(2 ** 38), 'memory', /memory/],
    [
      'fills a terabyte',
      { ...smallJob, args: { ...smallJob.args, x: `iota:${2 ** 38}` } },
      'memory',
      /memory/,
    ],
    [
      'grows past the limit',
      { ...endlessJob, outputs: [], global: 1, args: { flag: `iota:${100 << 20}` } },
      'memory',
      /passed the memory limit/,
    ],
    ...[2, -1, 2 ** 30, 2 ** 40].map(
      (at) =>
        /** @type {[string, object, string, RegExp]} */ ([
          `writes at ${at}, out of bounds`,
          { source: 'kernels', kernel: 'poke', device, args: { x: [0, 0], at } },
          'kernel',
          /bounds|outside/,
        ]),
    ),
  ];
  for (const [name, request, cause, error] of cases)
    await t.test(`if it ${name}`, async () => {
      const job = await daemon.run(request);
      assert.deepEqual([job.state, job.cause], ['failed', cause], job.error);
      assert.match(job.error, error);
      assert.deepEqual(await daemon.compute(), [5.5, 9]);
    });

  await t.test('if its worker is killed, while idle workers are just replaced', async () => {
    const id = await daemon.startEndlessJob();
    daemon.workers().forEach((worker) => process.kill(worker, 'SIGKILL'));
    assert.match((await daemon.finished(`jobs/${id}`)).error, underWine ? /crashed/ : /Killed/);
    await daemon.expect(200, 'POST', 'checks', { source: '' });
    assert.deepEqual(await daemon.compute(), [5.5, 9]);
  });
});
