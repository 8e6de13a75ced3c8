// Plugins, devices and sensors, with real drivers and with ones that misbehave.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

import {
  blames,
  makeFolder,
  moduleSuffix,
  programFolder,
  setPlugin,
  smallJob,
  startDaemon,
  underWine,
  until,
} from './daemon.mjs';

/**
 * @param {{ plugins: any[] }} list
 * @param {string} name
 */
function statusOf({ plugins }, name) {
  const plugin = plugins.find((each) => each.name === name);
  return `${plugin?.status}: ${plugin?.reason}`;
}

const aborted = underWine ? /\(exit status 3\)/ : /\(Aborted\)/;

/** @param {string} command */
const fromCommandLine = (command) =>
  JSON.parse(execFileSync(`${programFolder}/weft`, [command, '--json'], { encoding: 'utf8' }));

test('a daemon that only monitors', async (t) => {
  const daemon = await startDaemon(t, { allDrivers: true, flags: ['--probe-seconds=120'] });

  await t.test('lists what the command line lists', async () => {
    assert.deepEqual(await daemon.get('plugins'), fromCommandLine('plugins'));
    const { devices } = await daemon.get('devices');
    assert.deepEqual({ devices }, fromCommandLine('devices'));
    for (const device of devices)
      for (const route of device.routes)
        assert.deepEqual(await daemon.get(`devices/${route.id}`), device);
    await blames(daemon.expect(404, 'GET', 'devices/cpu:9'), 'device', /no device 'cpu:9'/);
  });

  await t.test('pages them', async () => {
    for (const list of ['devices', 'plugins']) {
      const whole = (await daemon.get(list))[list];
      const first = await daemon.get(`${list}?limit=1`);
      const rest = await daemon.get(`${list}?cursor=${first.next}`);
      assert.deepEqual([first[list], rest], [whole.slice(0, 1), { [list]: whole.slice(1) }]);
    }
    await blames(daemon.expect(400, 'GET', 'devices?limit=0'), 'limit', /at least 1/);
    await blames(daemon.expect(400, 'GET', 'devices?limit=x'), 'limit', /an integer/);
    await blames(daemon.expect(400, 'GET', 'devices?cursor=-1'), 'cursor', /next/);
    await blames(daemon.expect(400, 'GET', 'devices?page=2'), 'page', /no parameter/);
  });

  await t.test('has no plugin or driver in the process that speaks HTTP', () => {
    const maps = (/** @type {unknown} */ id) => fs.readFileSync(`/proc/${id}/maps`, 'utf8');
    const plugin = /\/(cpu|reference|cuda|opencl|vulkan)\.(so|dll)|libLLVM|libOpenCL|libvulkan/;
    assert.doesNotMatch(maps(daemon.child.pid), plugin);
    assert.match(daemon.workers().map(maps).join(), plugin);
  });

  await t.test('checks and translates kernels, but runs nothing', async () => {
    assert.equal((await daemon.get('status')).jobs_allowed, false);
    await daemon.register();
    await daemon.get('kernels/kernels/translations/cuda');
    for (const target of ['jobs', 'benchmarks', 'pipelines/any/plans'])
      await blames(daemon.expect(403, 'POST', target, {}), undefined, /--allow-jobs/);
    await daemon.expect(403, 'GET', 'kernels/kernels/translations/cpu:0');
  });
});

test('a plugin in a running daemon', async (t) => {
  const flags = ['--allow-jobs', '--workers=1', '--sample-seconds=0.1'];
  const daemon = await startDaemon(t, { flags });
  const { folder } = daemon;
  const events = await daemon.listen();
  const sensors = () => daemon.get('devices/acme:0/sensors');
  const isUp = async () => /^weft_device_up\{.*7e57.*\} (\d)$/m.exec(await daemon.metrics())?.[1];

  await t.test('is found by a rescan, and sensed without being opened', async () => {
    setPlugin(folder, 'acme', '');
    assert.equal(statusOf(await daemon.expect(200, 'POST', 'plugins/rescan'), 'acme'), 'ready: ');
    assert.equal((await daemon.get('devices/acme:0')).name, '<b>"odd\\\n} 1');
    const { readings } = await until(async () => (await sensors()).up && sensors());
    assert.deepEqual(readings.temperature_celsius, { value: 41.5, source: 'trouble', reason: '' });
    assert.equal(readings.power_watts.value, null);
    assert.notEqual(readings.power_watts.reason, '');
    assert.ok((await daemon.metrics()).includes('"<b>\\"odd\\\\\\n} 1"'));
    await until(() => events.named('sensors').some((sample) => sample.device === 'acme:0'));
    assert.equal(statusOf(events.named('plugins').at(-1), 'acme'), 'ready: ');
  });

  await t.test('has a history, with gaps while it is lost', async () => {
    setPlugin(folder, 'acme', 'lost');
    await until(async () => !(await sensors()).up);
    assert.match((await sensors()).reason, /left the bus/);
    assert.equal(await isUp(), '0');
    setPlugin(folder, 'acme', '');
    await until(async () => (await sensors()).up);
    const { times, series } = await daemon.get('devices/acme:0/history');
    assert.deepEqual(Object.keys(series), ['temperature_celsius']);
    assert.equal(series.temperature_celsius.length, times.length);
    assert.match(series.temperature_celsius.join(' '), /^41\.5( 41\.5)*  +41\.5( 41\.5)*$/);
    assert.equal((await daemon.get(`devices/acme:0/history?since=${times[0]}`)).times[0], times[1]);
  });

  await t.test('that crashes under a job fails only that job', async () => {
    await daemon.register();
    const job = await daemon.run({ ...smallJob, device: 'acme' });
    assert.deepEqual([job.state, job.cause], ['failed', 'crash']);
    assert.match(job.error, aborted);
    assert.deepEqual(await daemon.compute(), [5.5, 9]);
    assert.match(await daemon.metrics(), /^weft_worker_restarts_total 1$/m);
  });

  await t.test('that hangs in its sensors is down, and holds up no one', async () => {
    setPlugin(folder, 'acme', 'hang-sense');
    await until(async () => (await isUp()) === '0');
    assert.match((await sensors()).reason, /timed out/);
    const { time } = await daemon.get('devices/cpu:0/sensors');
    await until(async () => (await daemon.get('devices/cpu:0/sensors')).time > time);
  });

  await t.test('whose device vanishes is still reported, as down', async () => {
    setPlugin(folder, 'acme', '');
    await daemon.expect(200, 'POST', 'plugins/rescan');
    await until(async () => (await isUp()) === '1');
    setPlugin(folder, 'acme', 'empty');
    if (underWine) await daemon.expect(200, 'POST', 'plugins/rescan');
    else daemon.child.kill('SIGHUP');
    await until(async () => (await daemon.send('GET', 'devices/acme:0/sensors')).status === 404);
    await until(async () => (await isUp()) === '0');
  });

  await t.test('is not even loaded once it is disabled, until it is enabled', async (inner) => {
    setPlugin(folder, 'acme', 'crash-load');
    assert.match(
      statusOf(await daemon.expect(200, 'POST', 'plugins/acme/disable'), 'acme'),
      /^disabled/,
    );
    await until(async () => (await isUp()) === undefined);
    await blames(
      daemon.expect(422, 'POST', 'jobs', { ...smallJob, device: 'acme' }),
      'device',
      /disabled/,
    );
    await blames(daemon.expect(404, 'POST', 'plugins/none/disable'), 'name', /no plugin/);
    events.close();
    await daemon.stop();

    const again = await startDaemon(inner, { folder });
    assert.match(statusOf(await again.get('plugins'), 'acme'), /^disabled/);
    setPlugin(folder, 'acme', '');
    assert.equal(
      statusOf(await again.expect(200, 'POST', 'plugins/acme/enable'), 'acme'),
      'ready: ',
    );
  });
});

test('plugins that crash or hang in their probe fail alone', async (t) => {
  const folder = makeFolder();
  for (const mode of ['crash-load', 'crash-open', 'hang-load', 'hang-open', 'crash-in-company'])
    setPlugin(folder, mode, mode);
  fs.writeFileSync(`${folder}/plugins/text${moduleSuffix}`, 'not a library');
  const flags = ['--allow-jobs', '--workers=1', `--probe-seconds=${underWine ? 30 : 8}`];
  const daemon = await startDaemon(t, { folder, flags, early: true });
  await daemon.get('/healthz');
  assert.match(await daemon.metrics(), /^weft_/m);
  await daemon.get('devices');

  await daemon.ready();
  const list = await daemon.get('plugins');
  for (const name of ['crash-load', 'crash-open'])
    assert.match(statusOf(list, name), new RegExp(`^failed: .*crashed ${aborted.source}`));
  for (const name of ['hang-load', 'hang-open'])
    assert.match(statusOf(list, name), /^failed: .*timed out/);
  assert.match(statusOf(list, 'text'), /^failed: /);
  // It comes first, so it is the plugin that meets it that cannot be added.
  assert.match(statusOf(list, 'reference'), /^failed: beside the plugins before it/);
  assert.equal(statusOf(list, 'cpu'), 'ready: ');
  await daemon.get('devices/cpu:0');
});
