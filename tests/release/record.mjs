// Adds this version to versions/: its headers, symbols and example plugin, a saved benchmark, and a
// database that holds some of everything, with the daemon's answers about it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

import {
  buildFolder,
  example,
  makeFolder,
  setPlugin,
  smallJob,
  sourceFolder,
  startDaemon,
} from '../rest/daemon.mjs';

const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' });

const [version] = /\d+\.\d+/.exec(run(`${buildFolder}/weft`, '--version'));
const release = `${sourceFolder}/tests/release/versions/${version}`;
assert.ok(!fs.existsSync(release), `${version} is recorded already: raise the version first`);
const device = 'reference';

/** Leaves out which machine it was. */
const save = (name, text) =>
  fs.writeFileSync(`${release}/${name}`, text.replace(/("(host|release)": ?)"[^"]*"/g, '$1"$2"'));

test('the interfaces', () => {
  fs.cpSync(`${sourceFolder}/runtime/include`, `${release}/include`, { recursive: true });
  fs.copyFileSync(`${sourceFolder}/examples/plugin/acme.c`, `${release}/acme.c`);
  const listing = run('nm', '-D', '--defined-only', `${buildFolder}/.libs/libweft.so`);
  const symbols = listing.match(new RegExp(`\\w+@@WEFT_${version}\\n`, 'g')) ?? [];
  save('symbols', symbols.sort().join('').replaceAll('@@', '@'));
});

test('a saved benchmark', () => {
  const options = ['--device', device, '--filter', 'launch_latency', '--json'];
  save('benchmark.json', run(`${buildFolder}/weft`, 'bench', ...options));
});

test('a database', async (t) => {
  const folder = makeFolder();
  setPlugin(folder, 'spare', '');
  const daemon = await startDaemon(t, { folder, flags: ['--allow-jobs'] });
  await daemon.register();
  await daemon.expect(201, 'POST', 'kernels', {
    name: 'stages.cl',
    source: `// Größe\r\n${example('stages.cl')}`,
    flags: ['-DUNUSED=1'],
  });
  const definition = JSON.parse(example('chain.json'));
  await daemon.expect(201, 'POST', 'pipelines', { name: 'chain', definition });
  await daemon.expect(201, 'PUT', 'data/x.csv', Buffer.from('1\n2\n3\n'));
  await daemon.expect(201, 'PUT', 'data/raw.bin', Buffer.from([0, 255, 10, 13]));
  await daemon.run({ ...smallJob, device });
  await daemon.run({ pipeline: 'chain', device, args: { x: '@x.csv' } });
  await daemon.run({ source: 'kernels', kernel: 'poke', device, args: { x: [0], at: 9 } });
  const { id } = await daemon.expect(202, 'POST', 'benchmarks', {
    devices: [device],
    filter: 'launch_latency',
  });
  await daemon.finished(`benchmarks/${id}`);
  await daemon.expect(200, 'POST', 'plugins/spare/disable');

  const answers = {};
  for (const target of [
    ...['kernels', 'kernels/kernels', 'kernels/stages.cl', 'pipelines', 'pipelines/chain'],
    ...['data', 'data/x.csv', 'data/raw.bin', 'benchmarks', `benchmarks/${id}`],
    ...['jobs', 'jobs/1', 'jobs/1/outputs/y', 'jobs/2', 'jobs/2/outputs/y', 'jobs/3'],
  ]) {
    const { status, json, bytes } = await daemon.send('GET', target);
    assert.equal(status, 200, target);
    answers[target] = json ?? bytes.toString('hex');
  }
  save('answers.json', `${JSON.stringify(answers, null, 1)}\n`);

  const query = (statement) => run('sqlite3', `${folder}/weftd.db`, statement);
  const stamps = ['application_id', 'user_version'].map(
    (name) => `PRAGMA ${name} = ${query(`PRAGMA ${name}`).trim()};\n`,
  );
  const dump = query('.dump').replaceAll(folder, '@STATE@');
  save('weftd.sql', stamps.join('') + dump);
});
