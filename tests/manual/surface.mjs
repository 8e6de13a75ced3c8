// Holds the programs and the OpenAPI document to surface.txt, which has a line for each thing that
// a script may rely on. Lines are only ever added.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

import { checkSchema, specification } from '../rest/contract.mjs';
import { buildFolder, example, makeFolder, sourceFolder, startDaemon } from '../rest/daemon.mjs';

const listPath = `${sourceFolder}/tests/manual/surface.txt`;
const folder = makeFolder();
for (const name of ['chain.json', 'stages.cl'])
  fs.writeFileSync(`${folder}/${name}`, example(name));
fs.writeFileSync(
  `${folder}/hello.cl`,
  'kernel void hello(global float *x) { x[get_global_id(0)] = 1; printf("hello"); }',
);

/** @param {string} call */
function run(call) {
  const [program, ...words] = call.split(' ');
  const nowhere = `${folder}/nowhere`;
  return execFileSync(`${buildFolder}/${program}`, words, {
    cwd: folder,
    encoding: 'utf8',
    env: { ...process.env, OCL_ICD_VENDORS: nowhere, VK_ICD_FILENAMES: nowhere },
  });
}

// ---- The programs ----

/** The options of weftd are its settings too. @param {string} call */
function* options(call) {
  const help = run(`${call} --help`);
  for (const [line, name, value] of help.matchAll(/^ {2}(--[a-z-]+|-[a-z-]+|-[A-Z])( ?\w)?.*/gm))
    yield `${call} ${name}: ${value ? 'value' : 'switch'}` +
      (line.includes('may be repeated') ? ', repeated' : '');
}

/** @param {string} name @param {any} value @returns {Generator<string>} */
function* members(name, value) {
  if (Array.isArray(value)) for (const item of value) yield* members(`${name}[]`, item);
  else if (value === null || typeof value !== 'object')
    yield `${name}: ${value === null ? 'null' : typeof value}`;
  else for (const key in value) yield* members(`${name}.${key}`, value[key]);
}

// Those whose documents are not in the OpenAPI document. Together they give every key.
const jsonCalls = [
  'run hello.cl x=zeros:1 --device reference --verify --explain',
  'run chain.json x=iota:4 --device reference',
  'check chain.json',
  'emit hello.cl --target c',
  'compile hello.cl -o hello --target source',
  'conform --device reference --peer reference --filter memory/null',
  'conform --sources suite',
];

function* programs() {
  for (const [, command] of run('weft --help').matchAll(/^ {2}([a-z]+) /gm))
    yield* options(`weft ${command}`);
  yield* options('weftd');
  for (const call of jsonCalls)
    yield* members(`weft ${call.split(' ')[0]} --json `, JSON.parse(run(`weft ${call} --json`)));
}

/** Those that the product reads and the manual names. */
function* variables() {
  const find = (/** @type {string[]} */ ...words) =>
    execFileSync('grep', ['-rohIE', ...words], { cwd: sourceFolder, encoding: 'utf8' }).split('\n');
  const named = find('`WEFT_[A-Z_]+', 'docs');
  for (const argument of find('[( ]"WEFT_[A-Z_]+"', '--include=*.c', 'runtime/core', 'plugins')) {
    const name = argument.slice(2, -1);
    if (named.includes(`\`${name}`)) yield `$${name}`;
  }
}

/** Every family has its type, even where it has no sample. @param {string} exposition */
function* metrics(exposition) {
  for (const [, name, type] of exposition.matchAll(/^# TYPE (\S+) (\S+)$/gm))
    yield `metric ${name}: ${type}`;
}

// ---- The OpenAPI document ----

/** @param {{ $ref: string }} link */
const nameOf = (link) => link.$ref.slice(link.$ref.lastIndexOf('/') + 1);

/** @param {any} item @param {string} kind */
const follow = (item, kind) => (item.$ref ? specification.components[kind][nameOf(item)] : item);

/** A name ends in "?" if it may be absent. @param {string} name @param {any} schema
 * @returns {Generator<string>} */
function* shape(name, schema) {
  const { type = 'any', properties = {}, required = [], additionalProperties: others } = schema;
  if (!schema.oneOf)
    yield `${name}: ${schema.$ref ? nameOf(schema) : type}${schema.nullable ? ' or null' : ''}`;
  for (const form of schema.oneOf ?? []) yield* shape(name, form);
  for (const value of schema.enum ?? []) yield `${name} = ${value}`;
  if (schema.items) yield* shape(`${name}[]`, schema.items);
  if (typeof others === 'object') yield* shape(`${name}.*`, others);
  for (const key in properties)
    yield* shape(`${name}.${key}${required.includes(key) ? '' : '?'}`, properties[key]);
  // One line for all, so that a request cannot come to need more.
  if (name.endsWith('Request')) yield `${name} needs: ${required.join(', ') || 'nothing'}`;
}

/** @param {string} name @param {any} body */
function* contents(name, body) {
  if (!body.content) yield name;
  for (const type in body.content) yield* shape(`${name} ${type}`, body.content[type].schema);
}

/** @param {string} route @param {any} operation */
function* routeLines(route, { operationId, parameters = [], requestBody, responses }) {
  yield `${route}: ${operationId}`;
  for (const link of parameters) {
    const { name, in: place, required, schema } = follow(link, 'parameters');
    yield* shape(`${route} ${place} ${name}${required ? '' : '?'}`, schema);
  }
  if (requestBody) yield* contents(`${route} takes`, requestBody);
  for (const status of Object.keys(responses).filter((each) => each.startsWith('2')))
    yield* contents(`${route} ${status}`, follow(responses[status], 'responses'));
}

function* rest() {
  const { paths, components } = specification;
  for (const path in paths)
    for (const method in paths[path])
      yield* routeLines(`${method.toUpperCase()} ${path}`, paths[path][method]);
  for (const name in components.schemas) yield* shape(name, components.schemas[name]);
}

// ---- The tests ----

test('the surface only grows', async (t) => {
  const exposition = await (await startDaemon(t)).metrics();
  const now = new Set([...programs(), ...variables(), ...metrics(exposition), ...rest()]);
  const read = () =>
    fs.readFileSync(listPath, 'utf8').split('\n').filter((line) => /^[^#]/.test(line));
  const unlisted = (/** @type {string[]} */ listed) => [...now].filter((x) => !listed.includes(x));
  if (process.env.EXTEND_SURFACE)
    fs.appendFileSync(listPath, unlisted(read()).map((line) => `${line}\n`).join(''));

  await t.test('nothing has gone or changed', () => {
    const gone = read().filter((line) => !now.has(line));
    assert.ok(!gone.length, `a release promised these, so they must stay:\n${gone.join('\n')}`);
  });
  await t.test('what is new is listed', () => {
    const added = unlisted(read());
    assert.ok(!added.length, `if these are to stay, run make extend-surface:\n${added.join('\n')}`);
  });
});

test('the other commands print what the daemon serves', () => {
  const json = (/** @type {string} */ call) => JSON.parse(run(`weft ${call} --json`));
  checkSchema('Plugins', json('plugins'));
  checkSchema('Library', json('check hello.cl'));
  checkSchema('BenchmarkResult', json('bench --device reference --filter latency --seconds 0.01'));
  for (const { sample, ...device } of json('devices --sensors').devices) {
    checkSchema('Device', device);
    checkSchema('Sensors', sample);
  }
});
