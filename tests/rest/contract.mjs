// Holds answers against the OpenAPI document, and remembers which of its operations were seen.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const Ajv = createRequire(import.meta.url)('ajv');

export const specification = JSON.parse(
  readFileSync(new URL('../../api/rest/openapi.json', import.meta.url), 'utf8'),
);

/**
 * The document lets answers grow, but here a member that it does not list is a fault.
 * @param {string} _key
 * @param {any} value
 */
function close(_key, value) {
  return value?.type === 'object' && value.properties
    ? { additionalProperties: false, ...value }
    : value;
}

const closed = JSON.parse(JSON.stringify(specification), close);
const ajv = new Ajv({ nullable: true, unknownFormats: ['binary'], logger: false });
ajv.addSchema({ components: closed.components }, 'weftd');

/** @type {{ method: string, path: string, pattern: RegExp, description: any }[]} */
export const operations = Object.entries(closed.paths).flatMap(([path, methods]) =>
  Object.entries(/** @type {object} */ (methods)).map(([method, description]) => ({
    method: method.toUpperCase(),
    path,
    pattern: new RegExp(`^${path.replace('{file}', '(?!api/).+').replace(/\{\w+\}/g, '[^/]+')}$`),
    description,
  })),
);

/** @type {Set<string>} Each as "operationId status". */
export const seen = new Set();

/**
 * @param {object} schema
 * @param {unknown} value
 * @param {string} what
 */
function check(schema, value, what) {
  const validate = ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"weftd#/')));
  assert.ok(
    validate(value),
    `${what}: ${JSON.stringify(validate.errors)} in ${JSON.stringify(value).slice(0, 2000)}`,
  );
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function checkSchema(name, value) {
  check({ $ref: `#/components/schemas/${name}` }, value, name);
}

/**
 * @param {string} method
 * @param {string} target
 * @param {import('./daemon.mjs').Answer} answer
 */
export function checkAnswer(method, target, { status, headers, json, bytes }) {
  const what = `${method} ${target} answered ${status}`;
  const operation = operations.find(
    (each) => each.method === method && each.pattern.test(target.split('?')[0]),
  );
  const responses = operation?.description.responses ?? {};
  const common = [400, 401, 403, 413, 429, 503, ...(operation ? [] : [404, 405])];
  const isCommon = common.includes(status);
  const isCrash = status === 500 && /worker process crashed/.test(json?.detail);
  let response = responses[status];
  if (isCommon || isCrash) response ??= closed.components.responses.Refused;
  assert.ok(response, `${what}, which is not documented: ${bytes}`);
  if (response.$ref) response = closed.components.responses[response.$ref.split('/').pop()];
  seen.add(`${operation?.description.operationId} ${status}`);
  if (!response.content) {
    assert.equal(bytes.length, 0, what);
    return;
  }
  const media = response.content[String(headers['content-type']).split(';')[0]];
  assert.ok(media, `${what} with the type ${headers['content-type']}`);
  if (json !== undefined) check(media.schema, json, what);
  if (status >= 400) assert.equal(json.status, status);
}
