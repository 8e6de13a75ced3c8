// Starting, stopping and being killed; settings, and the stored state.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

import {
  isRunning,
  kernels,
  makeFolder,
  runDaemon,
  smallJob,
  startDaemon,
  stopSignal,
  until,
} from './daemon.mjs';

/**
 * @param {string} folder
 * @param {string} statement
 */
const query = (folder, statement) =>
  execFileSync('sqlite3', [`${folder}/weftd.db`, statement], { encoding: 'utf8' }).trim();

test('after kill -9, all that was acknowledged is there, and no worker is', async (t) => {
  const setup = { folder: makeFolder(), flags: ['--allow-jobs'] };
  /** @type {Map<string, Buffer>} */
  const uploads = new Map();
  /** @type {number[]} */
  const accepted = [];
  /** @type {number[]} */
  const done = [];
  let daemon = await startDaemon(t, setup);
  await daemon.register();

  for (const round of [1, 2, 3]) {
    const { token } = daemon;
    const endless = await daemon.startEndlessJob();
    /** @param {(count: number) => Promise<void>} step */
    const repeat = async (step) => {
      for (let count = 0; ; count++) await step(count);
    };
    const writers = Promise.allSettled([
      repeat(async (count) => {
        const [target, bytes] = [`data/${round}-${count}.bin`, Buffer.alloc(50000, count)];
        await daemon.expect(201, 'PUT', target, bytes);
        uploads.set(target, bytes);
      }),
      repeat(async () => {
        const { id } = await daemon.expect(202, 'POST', 'jobs', smallJob);
        accepted.push(id);
        await daemon.finished(`jobs/${id}`);
        done.push(id);
      }),
    ]);
    const [uploadsBefore, doneBefore] = [uploads.size, done.length];
    await until(() => uploads.size > uploadsBefore && done.length > doneBefore);
    const workers = daemon.workers();
    assert.ok(workers.length >= 3);
    daemon.child.kill('SIGKILL');
    for (const outcome of await writers)
      assert.match(/** @type {any} */ (outcome).reason.code, /ECONNRESET|ECONNREFUSED|EPIPE/);
    await until(() => !workers.some(isRunning));

    daemon = await startDaemon(t, setup);
    assert.equal(daemon.token, token);
    const job = await daemon.get(`jobs/${endless}`);
    assert.deepEqual([job.state, job.cause], ['failed', 'interrupted']);
  }
  assert.equal((await daemon.get('kernels/kernels')).source, kernels);
  for (const [target, bytes] of uploads)
    assert.deepEqual((await daemon.send('GET', target)).bytes, bytes);
  for (const id of accepted) assert.match((await daemon.get(`jobs/${id}`)).state, /done|failed/);
  for (const id of done) assert.deepEqual(await daemon.get(`jobs/${id}/outputs/y`), [5.5, 9]);
  assert.equal(query(setup.folder, 'PRAGMA integrity_check'), 'ok');
});

test('a request to stop lets jobs finish, and a second one does not', async (t) => {
  const setup = {
    folder: makeFolder(),
    flags: ['--allow-jobs', '--workers=1', '--drain-seconds=600'],
  };
  for (const isPatient of [true, false]) {
    const daemon = await startDaemon(t, setup);
    if (isPatient) await daemon.register();
    const endless = await daemon.startEndlessJob();
    const { id } = await daemon.expect(202, 'POST', 'jobs', smallJob);
    const workers = daemon.workers();
    daemon.child.kill(stopSignal);
    await until(async () => (await daemon.send('GET', '/readyz')).status === 503);
    await daemon.expect(503, 'POST', 'jobs', smallJob);
    await daemon.get('/healthz');
    if (isPatient) await daemon.expect(200, 'POST', `jobs/${endless}/cancel`);
    else daemon.child.kill(stopSignal);
    assert.deepEqual(await daemon.closed, [0, null]);
    assert.ok(!workers.some(isRunning));
    assert.equal(
      query(setup.folder, `SELECT state FROM runs WHERE id >= ${id - 1}`),
      isPatient ? 'cancelled\ndone' : 'failed\nfailed',
    );
  }

  query(setup.folder, 'UPDATE runs SET finished = finished - 8 * 86400 WHERE id < 3');
  const { jobs } = await (await startDaemon(t, setup)).get('jobs');
  assert.deepEqual(
    jobs.map((/** @type {any} */ job) => job.id),
    [4, 3],
    'old jobs expire',
  );
});

test('the database has a version, and one that is not understood is left alone', async (t) => {
  const folder = makeFolder();
  const file = `${folder}/weftd.db`;
  query(folder, 'VACUUM');
  const daemon = await startDaemon(t, { folder });
  assert.equal(query(folder, 'PRAGMA user_version'), '1');
  assert.match(runDaemon(['--state-dir', folder]).stderr, /another weftd is using/);
  await daemon.stop();

  const isRefused = (/** @type {RegExp} */ cause) => {
    const before = fs.readFileSync(file);
    const { status, stderr } = runDaemon(['--state-dir', folder]);
    assert.equal(status, 1);
    assert.match(stderr, cause);
    assert.deepEqual(fs.readFileSync(file), before);
  };
  query(folder, 'PRAGMA user_version = 99');
  isRefused(/version 99, which needs a newer weftd/);
  fs.rmSync(file);
  query(folder, 'CREATE TABLE recipes (name)');
  isRefused(/another program's database/);
  fs.writeFileSync(file, 'text '.repeat(200));
  isRefused(/weftd\.db: .*not a database/);
});

test('settings come from a file, and the command line wins', async (t) => {
  const file = `${makeFolder()}/réglages.conf`;
  fs.writeFileSync(file, '\ufeff# é\r\n\r\n allow-jobs = true\r\nmax-body=1.5K\r\nworkers = 7\r\n');
  const daemon = await startDaemon(t, { flags: ['--workers', '1', '--config', file] });
  const { jobs_allowed: jobsAllowed, limits } = await daemon.get('status');
  assert.deepEqual([jobsAllowed, limits.max_body, limits.workers], [true, 1536, 1]);

  /** @type {[string[], string | Buffer, RegExp][]} */
  const wrong = [
    [['--colour'], '', /unknown option '--colour'/],
    [['--state-dir', '--allow-jobs'], '', /state-dir needs a value/],
    [['--workers'], '', /workers needs a value/],
    [['--workers=1.5'], '', /whole number from 1 to 64/],
    [['--max-body', '4MB'], '', /K, M, G or T/],
    [['--listen', '7470'], '', /HOST:PORT/],
    [['--tls-key', 'key'], '', /needs both/],
    [['--allow-host', 'https://proxy.example'], '', /no scheme or port/],
    [[], '\nallow-jobs = yes', /conf:2: allow-jobs is true or false/],
    [[], 'sample-seconds = 0,5', /conf:1: sample-seconds takes a number/],
    [[], 'allow-jobs', /conf:1: expected NAME = VALUE/],
    [[], Buffer.from('\ufeffworkers = 1', 'utf16le'), /save it as UTF-8/],
  ];
  for (const [flags, text, cause] of wrong) {
    fs.writeFileSync(file, text);
    const { status, stderr } = runDaemon(['--state-dir', makeFolder(), '--config', file, ...flags]);
    assert.match(stderr, cause);
    assert.equal(status, 2);
  }
  const taken = runDaemon(['--state-dir', makeFolder(), '--listen', new URL(daemon.url).host]);
  assert.match(taken.stderr, /cannot listen on 127\.0\.0\.1:\d+: Address already in use/);
  assert.match(runDaemon(['--help']).stdout, /--listen HOST:PORT .*default: 127\.0\.0\.1:7470/);
});
