// Mixed load on one daemon, whose workers are killed at random. Every request must get its right
// answer or blame a crash, and the daemon must end as large as it was once it had warmed up.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { device, endlessJob, example, smallJob, startDaemon, until } from '../rest/daemon.mjs';

/**
 * @typedef {import('../rest/daemon.mjs').Daemon} Daemon
 * @typedef {(daemon: Daemon, name: string) => Promise<unknown>} Action
 */

const seconds = 600;
const stages = 10;
const warmingStages = 5;
const clients = 8;
const actionMilliseconds = 320; // The least for each client, which keeps the load light.
const killMilliseconds = 1500;
const slackKibibytes = 1024;

const counts = { actions: 0, kills: 0, crashes: 0 };

let state = 1;
/** @param {number} end */
function random(end) {
  state = (state * 48271) % 2147483647;
  return state % end;
}

/**
 * Says whether a job or an answer fell to a kill.
 * @param {any} outcome
 */
function crashed(outcome) {
  const isCrash = /worker process crashed/.test(outcome.error ?? outcome.detail ?? '');
  if (isCrash) counts.crashes++;
  return isCrash;
}

/**
 * @param {Daemon} daemon
 * @param {object} request
 * @param {number[] | string} expected The output y, or the cause of a failure.
 */
async function runJob(daemon, request, expected) {
  const job = await daemon.run(request);
  if (crashed(job)) return;
  if (typeof expected === 'string') assert.equal(job.cause, expected, job.error);
  else assert.deepEqual(await daemon.get(`jobs/${job.id}/outputs/y`), expected, job.error);
}

/**
 * For a request that needs a worker.
 * @param {Daemon} daemon
 * @param {number} status
 * @param {string} method
 * @param {string} target
 * @param {unknown} [body]
 */
async function ask(daemon, status, method, target, body) {
  const answer = await daemon.send(method, target, { body });
  if (crashed(answer.json ?? {})) return false;
  assert.equal(answer.status, status, `${method} ${target}: ${answer.bytes}`);
  return true;
}

/** @type {[number, Action][]} Each with how often it is taken. */
const actions = [
  [20, (daemon) => runJob(daemon, smallJob, [5.5, 9])],
  [8, (daemon) => runJob(daemon, { pipeline: 'chain', args: { x: [1, 2, 3] } }, [4, 16, 36])],
  [4, (daemon) => runJob(daemon, { ...smallJob, args: { x: [1], y: [1], a: 'a' } }, 'argument')],
  [4, (daemon) => runJob(daemon, { ...smallJob, global: 9 }, 'kernel')],
  [1, (daemon) => runJob(daemon, { ...endlessJob, timeout_seconds: 0.1 }, 'timeout')],
  [
    1,
    async (daemon) => {
      const { id } = await daemon.expect(202, 'POST', 'jobs', endlessJob);
      await sleep(random(50));
      await daemon.send('POST', `jobs/${id}/cancel`);
      assert.ok((await daemon.get(`jobs/${id}`)).finished);
    },
  ],
  [
    4,
    async (daemon, name) => {
      const value = random(1000);
      const source = `kernel void k(global int *y) { y[0] = ${value}; }`;
      if (!(await ask(daemon, 201, 'POST', 'kernels', { name, source }))) return;
      await runJob(daemon, { source: name, device, args: { y: [0] } }, [value]);
      await daemon.expect(204, 'DELETE', `kernels/${name}`);
    },
  ],
  [
    8,
    async (daemon, name) => {
      const [target, bytes] = [`data/${name}.bin`, Buffer.alloc(1 + random(200_000), random(256))];
      if (!(await ask(daemon, 201, 'PUT', target, bytes))) return;
      assert.deepEqual((await daemon.send('GET', target)).bytes, bytes);
      await daemon.expect(204, 'DELETE', target);
    },
  ],
  [4, (daemon) => ask(daemon, 200, 'GET', 'kernels/kernels/translations/glsl')],
  [4, (daemon) => ask(daemon, 422, 'POST', 'kernels', { name: 'wrong', source: 'kernel k(' })],
  [8, (daemon) => daemon.expect(400, 'POST', 'jobs', Buffer.from('{"source":'))],
  [8, (daemon) => daemon.get('jobs')],
  [8, (daemon) => daemon.get('devices')],
  [8, (daemon) => daemon.metrics()],
  [4, async (daemon) => (await daemon.listen()).close()],
  [
    4,
    async (daemon) => {
      const upload = daemon.open('PUT', 'data/cut.bin', { headers: { 'Content-Length': 99_999 } });
      upload.on('error', () => {}).write(Buffer.alloc(5000));
      await sleep(10);
      upload.destroy();
    },
  ],
];
const deck = actions.flatMap(([weight, action]) => Array(weight).fill(action));

/**
 * @param {Daemon} daemon
 * @param {string} name
 * @param {number} deadline
 */
async function work(daemon, name, deadline) {
  for (; Date.now() < deadline; counts.actions++)
    await Promise.all([deck[random(deck.length)](daemon, name), sleep(actionMilliseconds)]);
}

/**
 * @param {Daemon} daemon
 * @param {number} deadline
 */
async function killWorkers(daemon, deadline) {
  for (; Date.now() < deadline; await sleep(random(2 * killMilliseconds))) {
    const workers = daemon.workers();
    try {
      if (workers.length && process.kill(workers[random(workers.length)], 'SIGKILL'))
        counts.kills++;
    } catch (error) {
      assert.equal(/** @type {any} */ (error).code, 'ESRCH');
    }
  }
}

/**
 * The least of several looks, since a worker may be starting or a connection closing at any one.
 * @param {Daemon} daemon
 */
async function measure(daemon) {
  const folder = `/proc/${daemon.child.pid}`;
  const looks = [];
  for (; looks.length < 10; await sleep(100)) {
    const status = fs.readFileSync(`${folder}/status`, 'utf8');
    const field = (/** @type {string} */ name) => Number(status.match(`${name}:\\s*(\\d+)`)?.[1]);
    looks.push([field('RssAnon'), fs.readdirSync(`${folder}/fd`).length, field('Threads')]);
  }
  const [memory, descriptors, threads] = looks.reduce((least, look) =>
    least.map((value, index) => Math.min(value, look[index])),
  );
  const stored = ['weftd.db', 'weftd.db-wal']
    .map((name) => fs.statSync(`${daemon.folder}/${name}`).size >> 10)
    .reduce((sum, size) => sum + size);
  return { memory, descriptors, threads, stored };
}

/**
 * With those that have ended and were never waited for.
 * @param {Daemon} daemon
 */
const countChildren = (daemon) =>
  fs.readdirSync('/proc').filter((id) => {
    try {
      return fs.readFileSync(`/proc/${id}/status`, 'utf8').includes(`PPid:\t${daemon.child.pid}\n`);
    } catch {
      return false;
    }
  }).length;

test('a daemon stays flat under load while its workers are killed', async (t) => {
  // The list of jobs must be full by the end of the warming up.
  const flags = ['--allow-jobs', '--keep-jobs=100', '--sample-seconds=0.5'];
  const daemon = await startDaemon(t, { flags });
  await daemon.register();
  await daemon.register('stages.cl', example('stages.cl'));
  const definition = JSON.parse(example('chain.json'));
  await daemon.expect(201, 'POST', 'pipelines', { name: 'chain', definition });

  const rows = [];
  for (let stage = 1; stage <= stages; stage++) {
    const deadline = Date.now() + (1000 * seconds) / stages;
    await Promise.all([
      killWorkers(daemon, deadline),
      ...Array.from({ length: clients }, (_, client) => work(daemon, `own${client}`, deadline)),
    ]);
    // The compiler's worker is started only on demand, and each worker takes a descriptor.
    await until(() => ask(daemon, 200, 'POST', 'checks', { source: '' }));
    await until(() => daemon.workers().length === 4 && countChildren(daemon) === 4);
    rows.push(await measure(daemon));
    console.log(JSON.stringify({ stage, ...counts, ...rows.at(-1) }));
  }

  const [warm, last] = [rows[warmingStages - 1], rows[stages - 1]];
  assert.ok(counts.kills > 0 && counts.crashes <= counts.kills);
  assert.ok(last.memory <= warm.memory + slackKibibytes, 'its memory grew');
  assert.ok(last.stored <= warm.stored + slackKibibytes, 'its database grew');
  assert.deepEqual([last.descriptors, last.threads], [warm.descriptors, warm.threads]);
  assert.deepEqual(await daemon.compute(), [5.5, 9]);
});
