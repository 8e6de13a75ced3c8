// What users stored with each release opens whole: its database, saved benchmark and pipeline file.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

import {
  buildFolder,
  device,
  makeFolder,
  setPlugin,
  sourceFolder,
  startDaemon,
} from '../rest/daemon.mjs';

const here = `${sourceFolder}/tests/release`;
const read = (path) => fs.readFileSync(path, 'utf8');
const weft = (...args) => execFileSync(`${buildFolder}/weft`, args, { encoding: 'utf8' });

/** Gives `now` without the keys that objects have gained since `old`. */
function asOf(old, now) {
  if (Array.isArray(old) && Array.isArray(now))
    return now.map((each, index) => asOf(old[index], each));
  if (old?.constructor !== Object || now?.constructor !== Object) return now;
  return Object.fromEntries(Object.keys(old).map((key) => [key, asOf(old[key], now[key])]));
}

for (const version of fs.readdirSync(`${here}/versions`)) {
  const release = `${here}/versions/${version}`;

  test(`a database of ${version}`, async (t) => {
    const folder = makeFolder();
    setPlugin(folder, 'spare', '');
    execFileSync('sqlite3', ['-bail', `${folder}/weftd.db`], {
      input: read(`${release}/weftd.sql`).replaceAll('@STATE@', folder),
    });
    const daemon = await startDaemon(t, { folder, flags: ['--allow-jobs', '--keep-days=36500'] });

    const answers = JSON.parse(read(`${release}/answers.json`));
    for (const [target, old] of Object.entries(answers)) {
      const { json, bytes } = await daemon.send('GET', target);
      assert.deepEqual(asOf(old, json ?? bytes.toString('hex')), old, target);
    }
    const { plugins } = await daemon.get('plugins');
    assert.equal(plugins.find(({ path }) => path.startsWith(folder)).status, 'disabled');

    const job = { pipeline: 'chain', device, args: { x: '@x.csv' } };
    assert.deepEqual(await daemon.compute(job), [4, 16, 36]);
    const [{ id }] = answers.benchmarks.benchmarks;
    await daemon.get(`benchmarks/${id}/comparison?baseline=${id}`);
  });

  test(`a saved benchmark of ${version}`, () => {
    const options = ['--device', 'reference', '--filter', 'launch_latency', '--seconds', '0.01'];
    const table = weft('bench', ...options, '--compare', `${release}/benchmark.json`);
    assert.match(table, /Before +Now\n +launch_latency +[\d.]+ \w?s +[\d.]+ \w?s/);
  });
}

test('a pipeline file of format 1', () => {
  const out = `${makeFolder()}/y.csv`;
  const file = `${here}/pipeline1/every_key.json`;
  weft('run', file, 'x=1,2,3,4,5,6', 'factor=0.5', '--device', device, '--out', `y=${out}`);
  // 3 5 7 9 11 13, rotated to 9 11 13 3 5 7, gives the sums 16, 12 and 0.
  assert.equal(read(out), '8,6,0\n8.5,6.5,0.5\n');
});
