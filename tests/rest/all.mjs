// Every test of the daemon, in one process, so that the last can see what the others covered. Each
// of the files also runs by itself.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { operations, seen } from './contract.mjs';
import { sourceFolder } from './daemon.mjs';
import './hardware.mjs';
import './kernels.mjs';
import './jobs.mjs';
import './access.mjs';
import './limits.mjs';
import './lifecycle.mjs';
import './windows.mjs';

test('every success that the document describes was seen', () => {
  const described = operations.flatMap(({ description }) =>
    Object.keys(description.responses)
      .filter((status) => status.startsWith('2'))
      .map((status) => `${description.operationId} ${status}`),
  );
  assert.deepEqual(
    described.filter((each) => !seen.has(each)),
    [],
  );
});

test('every route of the daemon is in the document', () => {
  const table = fs.readFileSync(`${sourceFolder}/api/rest/routes/routes.c`, 'utf8');
  assert.deepEqual(
    [...table.matchAll(/^ +\{"(\w+)"/gm)].map(([, id]) => id).sort(),
    operations.map(({ description }) => description.operationId).sort(),
  );
});
