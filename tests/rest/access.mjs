// Who may do what: tokens, hosts, origins and TLS.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

import { operations } from './contract.mjs';
import {
  makeFolder,
  runDaemon,
  smallJob,
  sourceFolder,
  startDaemon,
  underWine,
  until,
} from './daemon.mjs';

test('access', async (t) => {
  const flags = [
    '--allow-jobs',
    '--workers=1',
    '--print-link',
    '--allow-host',
    'proxy.example',
    '--metrics-listen',
    '127.0.0.1:0',
  ];
  const daemon = await startDaemon(t, { flags });
  const statusWith = async (/** @type {import('./daemon.mjs').Request} */ request) =>
    (await daemon.send('GET', 'status', request)).status;

  await t.test('tokens are made private, and are printed only in the link', () => {
    // Wine gives the owner's rights to the group too. On Windows the database has its folder's.
    const shown = underWine ? 0o607 : 0o777;
    for (const name of ['admin.token', 'viewer.token', ...(underWine ? [] : ['weftd.db'])])
      assert.equal(fs.statSync(`${daemon.folder}/${name}`).mode & shown, 0o600, name);
    assert.match(daemon.token, /^[0-9a-f]{64}$/);
    assert.notEqual(daemon.token, daemon.viewerToken);
    assert.ok(daemon.output.includes(` ${daemon.url}/#token=${daemon.token}\n`));
    assert.ok(!daemon.log.includes(daemon.token));
  });

  await t.test(
    'all but the dashboard and the probes need a token, and a viewer only reads',
    async () => {
      const open = [];
      for (const { method, path } of operations) {
        const target = path.replace(/\{\w+\}/g, '1');
        const answer = await daemon.send(method, target, { token: null });
        if (answer.status === 401) assert.equal(answer.headers['www-authenticate'], 'Bearer');
        else open.push(path);
        if (path.endsWith('/events')) continue;
        const { status } = await daemon.send(method, target, { token: daemon.viewerToken });
        assert.equal(status === 403, method !== 'GET', `${method} ${path}`);
        assert.notEqual(status, 401);
      }
      assert.deepEqual(open, ['/healthz', '/readyz', '/', '/{file}']);
      assert.equal(
        (await daemon.send('GET', 'status', { token: daemon.viewerToken })).json.role,
        'viewer',
      );
      const { token } = daemon;
      for (const wrong of [
        '',
        token.slice(0, -1),
        `${token}0`,
        `${token.slice(0, -1)}x`,
        'a'.repeat(5000),
      ])
        assert.equal(await statusWith({ token: wrong }), 401);
    },
  );

  await t.test("Host and Origin must be its own, or a listed proxy's", async () => {
    const own = new URL(daemon.url).host;
    /** @type {[string, string | undefined, number][]} */
    const cases = [
      ['localhost:1234', undefined, 200],
      ['[::1]:7470', undefined, 200],
      ['PROXY.example', 'https://proxy.example', 200],
      [own, 'https://proxy.example:8443', 200],
      [own, daemon.url, 200],
      ['other.example', undefined, 403],
      ['localhost.other.example', undefined, 403],
      ['127.0.0.1.other.example', undefined, 403],
      ['localhost:1@other.example', undefined, 403],
      ['192.0.2.1', undefined, 403],
      ['other.example', 'http://other.example', 403],
      [own, 'http://other.example', 403],
      [own, 'null', 403],
      [own, 'http://127.0.0.1:1', 403],
      [own, 'https://proxy.example.other.example', 403],
    ];
    for (const [Host, Origin, status] of cases)
      assert.equal(
        await statusWith({ headers: Origin ? { Host, Origin } : { Host } }),
        status,
        `${Host} ${Origin}`,
      );
    assert.equal(
      (await daemon.send('GET', '/', { headers: { Host: 'other.example' } })).status,
      403,
    );
  });

  await t.test('every answer has a strict policy, and none has CORS', async () => {
    for (const [method, target] of [
      ['GET', '/'],
      ['HEAD', '/healthz'],
      ['OPTIONS', 'jobs'],
    ]) {
      const { headers } = await daemon.send(method, target, { headers: { Origin: daemon.url } });
      assert.match(String(headers['content-security-policy']), /^default-src 'none';/);
      assert.doesNotMatch(String(headers['content-security-policy']), /unsafe|\*|http/);
      assert.equal(headers['x-content-type-options'], 'nosniff');
      assert.deepEqual(
        Object.keys(headers).filter((name) => name.startsWith('access-control')),
        [],
      );
    }
  });

  await t.test('no GET changes what is stored', async () => {
    await daemon.register('1');
    await daemon.expect(201, 'PUT', 'data/1.bin', Buffer.alloc(4));
    await daemon.compute({ ...smallJob, source: '1' });
    const dump = () => String(execFileSync('sqlite3', [`${daemon.folder}/weftd.db`, '.dump']));
    const before = dump();
    assert.match(before, /saxpy/);
    for (const { path } of operations.filter((each) => !each.path.endsWith('/events')))
      for (const name of /plugins|data/.test(path) ? ['reference', '1.bin'] : ['1'])
        await daemon.send('GET', path.replace(/\{\w+\}/g, name));
    assert.equal(dump(), before);
  });

  await t.test("the dashboard's files are served, and no others", async () => {
    for (const target of ['/', '/index.html?from=a-link']) {
      const { bytes } = await daemon.send('GET', target, { token: null });
      assert.deepEqual(bytes, fs.readFileSync(`${sourceFolder}/web/index.html`));
    }
    for (const target of [
      '/../examples/saxpy.cl',
      '/%2e%2e/examples/saxpy.cl',
      '/local.mk',
      '/..%2Fexamples%2Fsaxpy.cl',
      `/${sourceFolder}/examples/saxpy.cl`,
      '/none.js',
    ])
      await daemon.expect(404, 'GET', encodeURI(decodeURI(target)));
  });

  await t.test('the second listener serves the metrics alone, with no token', async () => {
    const url = /metrics on (\S+)/.exec(daemon.output)?.[1];
    assert.match(await (await fetch(`${url}/metrics`)).text(), /^weft_plugin/m);
    const headers = { Authorization: `Bearer ${daemon.token}` };
    for (const target of ['/', '/healthz', '/api/v1/devices'])
      assert.equal((await fetch(url + target, { headers })).status, 404);
  });

  const skip = underWine && 'no signal stands for Ctrl+Break';
  await t.test('SIGHUP reloads the tokens, unless a file is bad', { skip }, async () => {
    const events = await daemon.listen();
    fs.writeFileSync(`${daemon.folder}/admin.token`, 'short\n');
    daemon.child.kill('SIGHUP');
    await until(() => /tokens stay as they were: .*admin\.token must hold/.test(daemon.log));
    assert.equal(await statusWith({}), 200);
    fs.writeFileSync(`${daemon.folder}/admin.token`, '\ufeffa-token-of-my-own\r\n');
    daemon.child.kill('SIGHUP');
    await until(async () => (await statusWith({})) === 401);
    assert.equal(await statusWith({ token: 'a-token-of-my-own' }), 200);
    assert.equal(await statusWith({ token: daemon.viewerToken }), 200);
    await until(events.hasEnded);
    events.close();
  });
});

const lacksTls = underWine && 'libmicrohttpd is built without GnuTLS';
test('TLS, with tokens from files', { skip: lacksTls }, async (t) => {
  const folder = makeFolder();
  const [certificate, key, admin] = ['certificate', 'key', 'admin'].map(
    (name) => `${folder}/${name}`,
  );
  execFileSync(
    'openssl',
    [
      'req',
      '-x509',
      '-newkey',
      'ec',
      '-pkeyopt',
      'ec_paramgen_curve:P-256',
      '-nodes',
      '-subj',
      '/CN=weftd',
      '-addext',
      'subjectAltName=IP:127.0.0.1',
      '-out',
      certificate,
      '-keyout',
      key,
    ],
    { stdio: 'ignore' },
  );
  fs.writeFileSync(admin, 'provisioned-by-the-operator');
  const flags = ['--tls-certificate', certificate, '--tls-key', key, '--admin-token-file', admin];
  const daemon = await startDaemon(t, { folder, flags });
  assert.match(daemon.url, /^https:/);
  assert.equal(daemon.token, '');
  daemon.token = 'provisioned-by-the-operator';
  await daemon.register();
  await daemon.expect(413, 'POST', 'kernels', Buffer.alloc(8 << 20));
  await assert.rejects(fetch(`${daemon.url.replace('https', 'http')}/healthz`));

  const wrong = runDaemon([
    '--state-dir',
    makeFolder(),
    '--tls-certificate',
    key,
    '--tls-key',
    key,
  ]);
  assert.equal(wrong.status, 1);
  assert.match(wrong.stderr, /TLS needs a PEM certificate/);
});

test('an address that other machines reach needs TLS, or a flag', async (t) => {
  const { status, stderr } = runDaemon(['--state-dir', makeFolder(), '--listen', '0.0.0.0:0']);
  assert.equal(status, 2);
  assert.match(stderr, /--allow-plain-http/);
  const daemon = await startDaemon(t, { flags: ['--listen', '0.0.0.0:0', '--allow-plain-http'] });
  for (const [Host, expected] of [
    ['192.0.2.1:7470', 200],
    ['other.example', 403],
  ])
    assert.equal(
      (await daemon.send('GET', 'status', { headers: { Host: String(Host) } })).status,
      expected,
    );
});
