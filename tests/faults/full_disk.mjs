// A disk that really is full loses nothing that was on it. full_disk.sh makes the disk.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { afterEach, test } from 'node:test';

import {
  device,
  kernels,
  programFolder,
  runDaemon,
  smallJob,
  sourceFolder,
  startDaemon,
} from '../rest/daemon.mjs';

const disk = String(process.env.TEST_DISK);
const onDevice = ['--device', device];
const filler = `${disk}/filler`;
const source = `${sourceFolder}/examples/saxpy.cl`;
const values = ['a=2', 'x=iota:9000', 'y=like:x', 'n=9000'];

/** @param {number} freeBytes */
function fill(freeBytes = 0) {
  assert.throws(() => fs.appendFileSync(filler, Buffer.alloc(8 << 20)), { code: 'ENOSPC' });
  fs.truncateSync(filler, fs.statSync(filler).size - freeBytes);
}

const makeRoom = () => fs.rmSync(filler, { force: true });
afterEach(makeRoom);

/**
 * The contents of each file under a folder, by path.
 * @param {string} folder
 * @returns {[string, Buffer][]}
 */
const readAll = (folder) =>
  fs.readdirSync(folder).flatMap((name) => {
    const path = `${folder}/${name}`;
    return fs.statSync(path).isDirectory() ? readAll(path) : [[path, fs.readFileSync(path)]];
  });

/**
 * @param {number} status
 * @param {string[]} words
 */
function weft(status, ...words) {
  const env = { ...process.env, WEFT_CACHE_DIR: `${disk}/cache` };
  const outcome = spawnSync(`${programFolder}/weft`, words, { encoding: 'utf8', env });
  assert.equal(outcome.status, status, outcome.stderr);
  return outcome.stdout + outcome.stderr;
}

/**
 * @param {number} status
 * @param {string[]} more
 */
const saxpy = (status, ...more) =>
  weft(status, 'run', source, ...values, ...onDevice, ...more);

/**
 * @param {number} status
 * @param {string[]} more
 */
const bench = (status, ...more) =>
  weft(status, 'bench', ...onDevice, '--filter', 'launch_latency', ...more);

test('the cache of kernels and profiles keeps what it had, and work goes on', () => {
  saxpy(0);
  bench(0);
  const before = readAll(`${disk}/cache`);
  assert.ok(before.some(([path]) => path.includes('/profiles/')));
  fill();
  assert.match(saxpy(0, '--opt', 'none'), /17998/);
  assert.match(bench(0), /No space left on device/);
  assert.deepEqual(readAll(`${disk}/cache`), before);
});

test('the outputs of a command keep what they had', () => {
  const folder = fs.mkdtempSync(`${disk}/`);
  for (const name of ['a.csv', 'a.npy', 'a.bin', 'a.json', 'a.c', 'a.h'])
    fs.writeFileSync(`${folder}/${name}`, 'old');
  const before = readAll(folder);
  for (const freeBytes of [0, 4096]) {
    fill(freeBytes);
    for (const name of ['a.csv', 'a.npy', 'a.bin', 'new.npy'])
      assert.match(saxpy(1, '--out', `y=${folder}/${name}`), /No space left on device/);
  }
  assert.match(weft(1, 'compile', source, '--target', 'source', '-o', `${folder}/a`), /No space/);
  fill();
  assert.match(bench(1, '--save', `${folder}/a.json`), /a\.json.*No space/);
  assert.deepEqual(readAll(folder), before);
});

test("the daemon's database keeps all that was acknowledged", async (t) => {
  const setup = { folder: fs.mkdtempSync(`${disk}/`), flags: ['--allow-jobs', '--workers=1'] };
  let daemon = await startDaemon(t, setup);
  const old = Buffer.alloc(50_000, 7);
  await daemon.register();
  await daemon.expect(201, 'PUT', 'data/a.bin', old);
  const { id } = await daemon.run(smallJob);
  const expectAll = async () => {
    assert.equal((await daemon.get('kernels/kernels')).source, kernels);
    assert.deepEqual((await daemon.send('GET', 'data/a.bin')).bytes, old);
    assert.deepEqual(await daemon.get(`jobs/${id}/outputs/y`), [5.5, 9]);
  };

  fill(200_000);
  const large = await daemon.run({ ...smallJob, args: { a: 1, x: 'iota:200000', y: 'like:x' } });
  assert.deepEqual([large.state, large.cause], ['failed', 'storage']);
  fill();
  const { detail } = await daemon.expect(507, 'PUT', 'data/a.bin', Buffer.alloc(1 << 20));
  assert.match(detail, /disk is full/);
  await expectAll();

  // It stops with no room to merge its log into the database, and later starts with none for a log.
  await daemon.stop();
  makeRoom();
  await (await startDaemon(t, setup)).stop();
  fill();
  assert.match(runDaemon(['--state-dir', setup.folder]).stderr, /weftd\.db.*disk is full/);
  makeRoom();
  daemon = await startDaemon(t, setup);
  await expectAll();
  assert.deepEqual(await daemon.compute(), [5.5, 9]);
  const check = [`${setup.folder}/weftd.db`, 'PRAGMA integrity_check'];
  assert.equal(execFileSync('sqlite3', check, { encoding: 'utf8' }), 'ok\n');
});
