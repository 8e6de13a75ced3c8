// Runs the manual's fenced blocks. Each page becomes one shell session, in a folder of its own.
//
//   sh        Each command must succeed. commands.mjs has those that cannot run as they stand.
//   console   The same, and each must print what is shown, where "..." stands for any text.
//   c         A first line such as "// main.c" names a file, which a later command must use.
//             Otherwise kernels are compiled, and a program or statements are compiled and run.
//
// Any other block needs an entry in blocks.mjs, which also overrides the above.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';

import { sourceFolder } from '../rest/daemon.mjs';
import { specialBlocks } from './blocks.mjs';
import { rewrites } from './commands.mjs';
import { commandsOf, pages } from './pages.mjs';
import './references.mjs';

/** @typedef {import('./pages.mjs').Block} Block */

const used = new Set();

/** @param {string} text */
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {string} command */
function adapt(command) {
  for (const rule of rewrites.filter(([pattern]) => pattern.test(command))) {
    used.add(rule);
    command = command.replace(...rule);
  }
  assert.doesNotMatch(command, /(^|[\s=<>("'])(~|\.\.\/|\/(?!dev\/(stdin|null)|CN=)\w)|:\/\//,
    `this reaches outside the test's folder, so it needs a rule in commands.mjs: ${command}`);
  return command;
}

/** @param {Block} block @param {Block[]} later */
function scriptForC({ text }, later) {
  const [, name] = /^\/[/*] (\S+\.cl?)\b/.exec(text) ?? [];
  if (name) {
    const words = later.flatMap(commandsOf).flatMap(({ command }) => command.split(' '));
    assert.ok(words.includes(name), `no command uses ${name}`);
    return `cp sample ${name}`;
  }
  if (/^(__)?kernel /m.test(text)) return 'cp sample sample.cl && weft check sample.cl';
  return /^int main\(/m.test(text) ? 'run_program <sample' : 'run_statements';
}

/** @param {Block} block @param {Block[]} later @returns {string[]} */
function stepsFor(block, later) {
  const special = specialBlocks.find(
    ({ page, has }) => block.page.endsWith(`/${page}.md`) && block.text.includes(has));
  if (special) {
    used.add(special);
    special.check?.(block.text);
    return special.run ? [special.run] : [];
  }
  if (block.language === 'c') return [scriptForC(block, later)];
  assert.match(block.language, /^(sh|console)$/,
    `nothing tests the block at ${block.page}:${block.line}, so it needs an entry in blocks.mjs`);
  return commandsOf(block).map(({ command, output }) =>
    output === undefined ? adapt(command) : `prints ${quote(output)} ${quote(adapt(command))}`);
}

/** @param {import('./pages.mjs').Page} page */
function scriptFor({ blocks }) {
  return blocks.flatMap((block, index) => [
    `printf %s ${quote(block.text)} >sample`,
    ...stepsFor(block, blocks.slice(index + 1)).map(
      (step) => `step ${block.page}:${block.line} ${quote(step)}`),
  ]).join('\n');
}

const named = process.env.TEST_PAGES?.match(/\S+/g) ?? [];
for (const each of named) assert.ok(pages.some(({ name }) => name === each), `no page ${each}`);
const chosen = pages.filter(
  ({ name, blocks }) => blocks.length > 0 && (named.length === 0 || named.includes(name)));

describe('the samples run', { concurrency: 2 }, () => {
  for (const page of chosen)
    test(page.name, async () => {
      const folder = fs.mkdtempSync(`${process.env.TEST_ROOT}/page-`);
      fs.writeFileSync(`${folder}/steps`, scriptFor(page));
      // The deadline only keeps a broken test from hanging.
      await promisify(execFile)('bash', [`${sourceFolder}/tests/manual/session.sh`],
        { cwd: folder, timeout: 600_000 });
    });
});

test('every exception is still needed', { skip: named.length > 0 }, () => {
  assert.deepEqual([...rewrites, ...specialBlocks].filter((each) => !used.has(each)), []);
});
