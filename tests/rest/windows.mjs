// What is particular to the daemon on Windows. tests/windows/daemon.c has what needs its console.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

import { makeFolder, runDaemon, sourceFolder, startDaemon, underWine } from './daemon.mjs';

if (underWine) {
  test('an installation that was moved serves its dashboard and runs a job', async (t) => {
    const home = `${makeFolder()}/données 日本語`;
    execFileSync(`${sourceFolder}/tests/windows/unpack.sh`, [home]);
    fs.writeFileSync(`${home}/share/weft/web/chart.js`, 'its own');
    const daemon = await startDaemon(t, {
      command: ['env', 'WINEPATH=', 'wine', `${home}/bin/weftd.exe`],
      folder: `${home}/состояние`,
      flags: ['--allow-jobs'],
    });
    assert.equal(String((await daemon.send('GET', '/chart.js')).bytes), 'its own');
    for (const { path } of (await daemon.get('plugins')).plugins)
      assert.ok(path.includes(`${home}/bin/weft/`), path);
    await daemon.register();
    assert.deepEqual(await daemon.compute(), [5.5, 9]);
    assert.ok(fs.existsSync(`${home}/состояние/weftd.db`));
  });

  test('a daemon with no TLS says so', () => {
    const flags = ['--state-dir', makeFolder(), '--tls-certificate=a', '--tls-key=b'];
    const { status, stderr } = runDaemon(flags);
    assert.match(stderr, /built without GnuTLS\n$/);
    assert.equal(status, 2);
  });
}
