// Reads the manual's Markdown, as far as the tests need it.
import fs from 'node:fs';
import path from 'node:path';

import { sourceFolder } from '../rest/daemon.mjs';

/**
 * @typedef {{ page: string, line: number, language: string, text: string }} Block
 * @typedef {{ name: string, blocks: Block[], prose: string }} Page
 */

/** @param {string} name From the top of the tree. */
export const readSource = (name) => fs.readFileSync(path.join(sourceFolder, name), 'utf8');

/** @param {string} name @returns {Page} */
function readPage(name) {
  const whole = readSource(name);
  /** @type {Block[]} */
  const blocks = [];
  const prose = whole.replace(/^( *)```(.*)\n([^]*?)^\1```$/gm, (_, indent, language, text, at) => {
    const line = whole.slice(0, at).split('\n').length;
    blocks.push({ page: name, line, language, text: text.replace(RegExp(`^${indent}`, 'gm'), '') });
    return '';
  });
  return { name, blocks, prose };
}

export const pages = fs
  .readdirSync(path.join(sourceFolder, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`)
  .concat('README.md')
  .map(readPage);

/** The anchors that GitHub gives its headings. @param {Page} page */
export const anchorsOf = ({ prose }) =>
  [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading.toLowerCase().replace(/[^\p{L}\d _-]/gu, '').replaceAll(' ', '-'));

/** The code that stands within its sentences. @param {Page} page */
export const spansOf = ({ prose }) =>
  [...prose.matchAll(/`([^`]+)`/g)].map(([, span]) => span.replaceAll('\n', ' '));

/**
 * The commands of a `sh` or `console` block, each on one line and without its comment. In a
 * `console` block, each has the output that is shown for it.
 * @param {Block} block
 * @returns {{ command: string, output?: string }[]}
 */
export function commandsOf({ language, text }) {
  const joined = text.replace(/ *\\\n */g, ' ').replace(/\|\n */g, '| ');
  const bare = (/** @type {string} */ line) => line.replace(/(^| +)# .*/, '');
  if (language === 'console')
    return joined.split(/^\$ /m).filter(Boolean).map((part) => {
      const [line, ...output] = part.trimEnd().split('\n');
      return { command: bare(line), output: output.join('\n') };
    });
  const lines = language === 'sh' ? joined.split('\n') : [];
  return lines.map(bare).filter(Boolean).map((command) => ({ command }));
}
