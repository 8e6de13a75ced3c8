// Starts real daemons on ports of their own, and talks to them. Every answer is held against the
// OpenAPI document.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { checkAnswer, checkSchema } from './contract.mjs';

/**
 * @typedef {import('node:test').TestContext} Test
 * @typedef {{ status: number, headers: http.IncomingHttpHeaders, bytes: Buffer, json: any }} Answer
 * @typedef {object} Request
 * @property {unknown} [body] JSON, unless it is a Buffer.
 * @property {string | null} [token] The default is the admin's.
 * @property {http.OutgoingHttpHeaders} [headers]
 * @typedef {object} Setup
 * @property {string[]} [flags]
 * @property {string} [folder] For its state. Its "plugins" are loaded too.
 * @property {boolean} [allDrivers] Otherwise those that are slow to start are hidden.
 * @property {boolean} [early] Do not wait until it is ready.
 * @property {string[]} [command] In place of the built program.
 * @property {number} [fileBlocks] A limit on the size of its files.
 */

export const sourceFolder = fileURLToPath(new URL('../..', import.meta.url));
export const buildFolder = process.env.TEST_BUILD_DIR ?? path.join(sourceFolder, 'build');
export const device = process.env.TEST_DEVICE ?? 'cpu';

/** Whether the programs are those for Windows. Wine makes a Ctrl+C of SIGINT. */
export const underWine = 'TEST_LAUNCHER' in process.env;
export const programFolder = underWine ? `${buildFolder}/tests/windows` : buildFolder;
export const moduleSuffix = underWine ? '.dll' : '.so';
export const stopSignal = underWine ? 'SIGINT' : 'SIGTERM';
const program = path.join(programFolder, 'weftd');

export const kernels = `
kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}
kernel void spin(volatile global int *flag) { while (flag[0] == 0) {} }
kernel void poke(global int *x, long at) { x[at] = 1; }
`;
export const smallJob = {
  source: 'kernels',
  kernel: 'saxpy',
  device,
  args: { a: 2.5, x: [1, 2], y: [3, 4] },
};
export const endlessJob = { source: 'kernels', kernel: 'spin', device, args: { flag: [0] } };

/** @param {string} name */
export const example = (name) => fs.readFileSync(path.join(sourceFolder, 'examples', name), 'utf8');

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'weftd-test-'));
process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

export const makeFolder = () => fs.mkdtempSync(`${scratch}/`);

/**
 * Puts a copy of trouble.c's plugin where a daemon finds it, or changes what it does.
 * @param {string} folder
 * @param {string} name
 * @param {string} mode
 */
export function setPlugin(folder, name, mode) {
  const file = `${folder}/plugins/${name}${moduleSuffix}`;
  fs.mkdirSync(`${folder}/plugins`, { recursive: true });
  fs.writeFileSync(`${file}.mode`, mode);
  if (!fs.existsSync(file))
    fs.copyFileSync(`${buildFolder}/tests/rest/.libs/trouble${moduleSuffix}`, file);
}

/**
 * Gives the first true value. The deadline only keeps a broken test from hanging.
 * @template T
 * @param {() => T | Promise<T>} condition
 * @returns {Promise<NonNullable<T>>}
 */
export async function until(condition) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(25)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`never true: ${condition}`);
}

/**
 * The variables of a process, which has none once it has ended.
 * @param {number | string} id
 */
function environmentOf(id) {
  try {
    return fs.readFileSync(`/proc/${id}/environ`, 'utf8');
  } catch {
    return '';
  }
}

/** @param {number} id */
export const isRunning = (id) => environmentOf(id) !== '';

/**
 * Runs a daemon that is expected to end by itself.
 * @param {string[]} flags
 */
export const runDaemon = (flags) =>
  spawnSync(program, ['--listen', '127.0.0.1:0', ...flags], { encoding: 'utf8', timeout: 120_000 });

export class Daemon {
  /** In its environment, and so in its workers', which under Wine are not its children. */
  mark = randomUUID();
  url = '';
  output = '';
  log = '';
  token = '';
  viewerToken = '';
  /** @type {Buffer | undefined} */
  certificate;

  /** @param {Setup & { folder: string }} setup */
  constructor({ folder, flags = [], allDrivers, fileBlocks, command = [program] }) {
    const nowhere = path.join(folder, 'nowhere');
    const hidden = {
      OCL_ICD_VENDORS: nowhere,
      VK_ICD_FILENAMES: nowhere,
      CUDA_VISIBLE_DEVICES: '',
    };
    const limit = fileBlocks ? `ulimit -f ${fileBlocks} && ` : '';
    this.folder = folder;
    this.child = spawn(
      'sh',
      [
        '-c',
        `${limit}exec "$@"`,
        'sh',
        ...command,
        '--listen',
        '127.0.0.1:0',
        '--state-dir',
        folder,
        ...flags,
      ],
      {
        env: {
          ...process.env,
          ...(allDrivers ? {} : hidden),
          TEST_MARK: this.mark,
          WEFT_PLUGIN_PATH: `${folder}/plugins`,
        },
      },
    );
    this.child.stdout.on('data', (text) => {
      this.output += text;
    });
    this.child.stderr.on('data', (text) => {
      this.log += text;
    });
    this.closed = once(this.child, 'close');
  }

  /** @param {string} name */
  readToken(name) {
    const file = path.join(this.folder, `${name}.token`);
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim() : '';
  }

  workers() {
    return fs
      .readdirSync('/proc')
      .map(Number)
      .filter((id) => id !== this.child.pid && environmentOf(id).includes(this.mark));
  }

  /** Stops it, unless it was killed, and checks that it ended well. */
  async stop() {
    this.child.kill(stopSignal);
    const [status, signal] = await this.closed;
    if (signal !== 'SIGKILL') assert.equal(status, 0, this.log);
    assert.doesNotMatch(this.log, /Sanitizer|runtime error/);
  }

  /**
   * Starts a request, and leaves its body to the caller.
   * @param {string} method
   * @param {string} target Within /api/v1, unless it starts with a slash.
   * @param {Request} request
   */
  open(method, target, { token = this.token, headers } = {}) {
    const { protocol, hostname, port } = new URL(this.url);
    return (protocol === 'https:' ? https : http).request({
      hostname,
      port,
      method,
      path: target.startsWith('/') ? target : `/api/v1/${target}`,
      headers: { ...(token === null ? {} : { Authorization: `Bearer ${token}` }), ...headers },
      agent: false,
      ca: this.certificate,
    });
  }

  /**
   * @param {http.ClientRequest} outgoing
   * @returns {Promise<Answer>}
   */
  async receive(outgoing) {
    const [incoming] = await once(outgoing, 'response');
    outgoing.on('error', () => {}); // A refused body may be cut off.
    const bytes = Buffer.concat(await incoming.toArray());
    const isJson = /json/.test(incoming.headers['content-type']) && bytes.length > 0;
    const answer = {
      status: incoming.statusCode,
      headers: incoming.headers,
      bytes,
      json: isJson ? JSON.parse(String(bytes)) : undefined,
    };
    outgoing.destroy();
    if (outgoing.method !== 'HEAD') checkAnswer(outgoing.method, outgoing.path, answer);
    return answer;
  }

  /**
   * @param {string} method
   * @param {string} target
   * @param {Request} request
   */
  send(method, target, request = {}) {
    const { body } = request;
    const outgoing = this.open(method, target, request);
    outgoing.end(body === undefined || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    return this.receive(outgoing);
  }

  /**
   * Gives the JSON of an answer that must have this status.
   * @param {number} status
   * @param {string} method
   * @param {string} target
   * @param {unknown} [body]
   */
  async expect(status, method, target, body) {
    const answer = await this.send(method, target, { body });
    assert.equal(answer.status, status, `${method} ${target}: ${answer.bytes}`);
    return answer.json;
  }

  /** @param {string} target */
  get(target) {
    return this.expect(200, 'GET', target);
  }

  ready() {
    return until(async () => {
      const { status, bytes } = await this.send('GET', '/readyz');
      assert.ok([200, 503].includes(status), String(bytes));
      assert.doesNotMatch(this.log, /cannot scan/);
      return status === 200;
    });
  }

  async metrics() {
    return String((await this.send('GET', '/metrics')).bytes);
  }

  /**
   * @param {string} name
   * @param {string} source
   */
  register(name = 'kernels', source = kernels) {
    return this.expect(201, 'POST', 'kernels', { name, source });
  }

  /** @param {string} target */
  finished(target) {
    return until(async () => {
      const run = await this.get(`${target}?wait=30`);
      return run.finished && run;
    });
  }

  /** @param {object} request */
  async run(request) {
    return this.finished(`jobs/${(await this.expect(202, 'POST', 'jobs', request)).id}`);
  }

  /**
   * Runs a job that must succeed, and gives one output.
   * @param {object} request
   * @param {string} name
   */
  async compute(request = smallJob, name = 'y') {
    const job = await this.run(request);
    assert.equal(job.state, 'done', job.error);
    return this.get(`jobs/${job.id}/outputs/${name}`);
  }

  /** Gives the id of a job that is in its endless loop. */
  async startEndlessJob() {
    const { id } = await this.expect(202, 'POST', 'jobs', endlessJob);
    await until(async () => (await this.get(`jobs/${id}`)).progress?.phase === 'running');
    return id;
  }

  /** Gathers events from now on. `close()` checks their shapes. */
  async listen() {
    /** @type {Record<string, string>} */
    const schemas = {
      sensors: 'Sensors',
      plugins: 'Plugins',
      devices: 'Devices',
      job: 'Job',
      benchmark: 'Benchmark',
      kernel: 'Change',
      pipeline: 'Change',
      data: 'Change',
    };
    const outgoing = this.open('GET', 'events').end();
    const [incoming] = await once(outgoing, 'response');
    const { statusCode: status, headers } = incoming;
    checkAnswer('GET', outgoing.path, { status, headers, bytes: Buffer.alloc(0), json: undefined });
    let text = '';
    incoming.setEncoding('utf8').on('data', (/** @type {string} */ more) => {
      text += more;
    });
    const all = () =>
      [...text.matchAll(/^event: (\w+)\ndata: (.*)\n\n/gm)].map(([, name, data]) => ({
        name,
        data: JSON.parse(data),
      }));
    await until(() => all()[0]?.name === 'hello');
    return {
      named: (/** @type {string} */ name) =>
        all()
          .filter((event) => event.name === name)
          .map((event) => event.data),
      hasEnded: () => incoming.complete,
      close() {
        outgoing.destroy();
        all()
          .slice(1)
          .forEach(({ name, data }) => checkSchema(schemas[name], data));
      },
    };
  }
}

/**
 * The daemon is stopped when the test ends.
 * @param {Test} t
 * @param {Setup} setup
 */
export async function startDaemon(t, setup = {}) {
  const flags = setup.flags ?? [];
  const daemon = new Daemon({
    ...setup,
    flags: ['--drain-seconds=0', ...flags],
    folder: setup.folder ?? makeFolder(),
  });
  t.after(() => daemon.stop());
  daemon.url = await until(() => {
    assert.equal(daemon.child.exitCode, null, daemon.log);
    return /listening on (\S+)\n/.exec(daemon.output)?.[1].replace('0.0.0.0', '127.0.0.1');
  });
  daemon.token = daemon.readToken('admin');
  daemon.viewerToken = daemon.readToken('viewer');
  if (flags.includes('--tls-certificate'))
    daemon.certificate = fs.readFileSync(flags[flags.indexOf('--tls-certificate') + 1]);
  if (!setup.early) await daemon.ready();
  return daemon;
}

/**
 * Checks that a request is refused, and for the right thing.
 * @param {Promise<any>} problem
 * @param {string | undefined} field
 * @param {RegExp} detail
 */
export async function blames(problem, field, detail) {
  const { detail: text, field: blamed } = await problem;
  assert.match(text, detail);
  assert.equal(blamed, field, text);
}
