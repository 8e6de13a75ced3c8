// Whatever the manual points to or names must exist.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { buildFolder, sourceFolder } from '../rest/daemon.mjs';
import { anchorsOf, commandsOf, pages, readSource, spansOf } from './pages.mjs';

/** @typedef {import('./pages.mjs').Page} Page */

/** @param {string} name @param {(page: Page) => Iterable<string>} findFaults */
const testPages = (name, findFaults) =>
  test(name, () => {
    const faults = pages.flatMap((page) => [...findFaults(page)].map((x) => `${page.name}: ${x}`));
    assert.ok(!faults.length, faults.join('\n'));
  });

/** @param {Page} page */
const codeOf = (page) =>
  spansOf(page).concat(page.blocks.flatMap(commandsOf).map(({ command }) => command));

/** The words after each use of a program. @param {Page} page @param {string} program */
const callsOf = (page, program) =>
  codeOf(page).flatMap((code) =>
    [...code.matchAll(RegExp(`(?:^|[ /])${program} ([^&|;]*)`, 'g'))].map(([, words]) =>
      words.trim().split(/ +/)));

/** @param {string} name */
const exists = (name) => fs.existsSync(path.join(sourceFolder, name));

/** @param {Page} page */
const linksOf = (page) =>
  [...page.prose.replace(/`[^`]+`/g, '').matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(
    ([, file, anchor]) => ({
      target: file ? path.join(path.dirname(page.name), file) : page.name,
      anchor,
    }));

testPages('links lead to a file, and to a heading in it', function* (page) {
  for (const { target, anchor } of linksOf(page)) {
    const other = pages.find(({ name }) => name === target);
    if (!exists(target) || (anchor && !(other && anchorsOf(other).includes(anchor))))
      yield `${target}#${anchor}`;
  }
});

testPages('each page can be reached from another', function* (page) {
  const leadsHere = (/** @type {Page} */ other) =>
    other !== page && linksOf(other).some(({ target }) => target === page.name);
  if (page.name !== 'README.md' && !pages.some(leadsHere)) yield 'no link leads here';
});

// Makefile.in has the rules for every system, each behind its condition.
const makefile = readSource('Makefile.in').replace(/^(@\w+@)+/gm, '') +
  readSource('examples/plugin/Makefile');

testPages('make has the targets and takes the variables', function* (page) {
  const targets = [...makefile.matchAll(/^([\w -]+):/gm)].flatMap(([, names]) => names.split(' '));
  for (const word of callsOf(page, 'make').flat()) {
    const [, variable] = /^(\w+)=/.exec(word) ?? [];
    const isTarget = /^[a-z][\w-]*$/.test(word) && word !== 'build';
    if (variable && !RegExp(`\\(${variable}[):]`).test(makefile)) yield `make ${word}`;
    if (isTarget && !targets.includes(word)) yield `make ${word}`;
  }
});

testPages('the programs have the commands and options', function* (page) {
  const surface = readSource('tests/manual/surface.txt');
  const isOption = (/** @type {string} */ word) => /^--[a-z]/.test(word) && word !== '--version';
  const calls = callsOf(page, 'weft')
    .filter(([command]) => /^[a-z]+$/.test(command))
    .map(([command, ...words]) => [`weft ${command}`, '--help', ...words])
    .concat(callsOf(page, 'weftd').map((words) => ['weftd', ...words]));
  for (const [call, ...words] of calls)
    for (const option of words.filter(isOption))
      if (!surface.includes(`\n${call} ${option.split('=')[0]}:`)) yield `${call} ${option}`;
  for (const [command] of callsOf(page, 'dev'))
    if (!readSource('dev').includes(`\n${command})`)) yield `./dev ${command}`;
});

test('the manual has every option and setting', () => {
  const code = pages.flatMap(codeOf).join('\n');
  const options = readSource('tests/manual/surface.txt').matchAll(/^weft(?:d --| \w+ )([\w-]+):/gm);
  const missing = [...options].filter(([, name]) => !code.includes(name)).map(([line]) => line);
  assert.deepEqual(missing, []);
});

const folders = 'api build-aux examples packaging platform plugins runtime tests web'.split(' ');

testPages('paths are in the tree, or are built', function* (page) {
  const pattern = RegExp(`(?<![\\w./-])(${folders.join('|')})/[\\w./-]*(?![\\w./*{-])`, 'g');
  for (const [name] of codeOf(page).join('\n').matchAll(pattern))
    if (!exists(name) && !makefile.includes(name) && !fs.existsSync(`${buildFolder}/${name}`) &&
        !/[A-Z]{2}|^plugins\/rescan/.test(name))
      yield name;
});

const knownNames = new Set(
  execFileSync('grep', ['-rohIwE', '(weft|WEFT)_\\w+', '--exclude-dir=manual', 'dev', ...folders],
    { cwd: sourceFolder, encoding: 'utf8', maxBuffer: 1 << 26 }).split('\n'));

testPages('functions, constants and variables are in the sources', function* (page) {
  const madeByCompile = /^weft_[a-z]+\d+(_buffer)?$/;
  for (const [name] of codeOf(page).join('\n').matchAll(/\b(weft|WEFT)_\w*[a-zA-Z\d]\b/g))
    if (!knownNames.has(name) && !madeByCompile.test(name)) yield name;
});
