// What the pages of kernels and pipelines share: the list of files, and the panel that edits one.

import { asProblem, getAll, path, remove } from '../base/api.js';
import { fill, make, makeRenamer, refresh } from '../base/dom.js';
import { on, whyNoJobs, whyReadOnly } from '../base/live.js';
import { suggestArguments } from './arguments.js';
import { Editor } from './editor.js';
import { listDrafts, listExamples, openSheet } from './sheet.js';
import { button, heading, loader, note, textInput } from './widgets.js';

/**
 * @import { Content } from '../base/dom.js'
 * @import { Item } from '../base/types.js'
 * @import { Collection, Sheet } from './sheet.js'
 * @typedef {[address: string, text: string]} Link
 */

/**
 * The links to every file, with a mark on those that have a draft.
 * @param {'kernel' | 'pipeline'} kind
 * @param {() => Promise<Record<string, Link[]>>} listOthers
 * @param {AbortSignal} signal
 */
function makeShelf(kind, listOthers, signal) {
  const element = make('nav', { class: 'shelf', 'aria-label': 'Files' });
  /** @type {Record<string, Link[]>} */
  let groups = {};
  function draw() {
    const drafts = new Map(listDrafts(kind));
    const listed = new Set(Object.values(groups).flat().map(([address]) => address));
    const all = { Drafts: [...drafts].filter(([address]) => !listed.has(address)), ...groups };
    const showLink = (/** @type {Link} */ [href, text]) => make('li', '',
      make('a', { href, 'data-key': href, 'aria-current': href === location.hash && 'page' },
        make('span', '', text || 'No name'), drafts.has(href) && make('small', '', 'edited')));
    refresh(element, Object.entries(all).map(([title, links]) => links.length > 0 &&
      make('div', '', make('h2', '', title), make('ul', '', links.map(showLink)))));
  }
  const list = loader(async (isLatest) => {
    const [saved, examples, others] =
      await Promise.all([getAll(`${kind}s`), listExamples(kind), listOthers()]);
    if (isLatest()) {
      groups = {
        Saved: saved.map(({ name }) => [path`#/${kind}s/saved/${name}`, name]),
        Examples: examples.map(({ name, title }) => [path`#/${kind}s/example/${name}`, title]),
        ...others,
      };
      draw();
    }
    return element;
  }, signal);
  const reveal = new ResizeObserver(() => {
    if (!element.isConnected) return;
    element.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest' });
    reveal.disconnect();
  });
  reveal.observe(element);
  on(kind, list.load, signal);
  on('hello', list.load, signal);
  return { element: list.element, draw };
}

/**
 * @template {Item} Stored
 * @param {object} page
 * @param {string} page.title
 * @param {Collection<Stored>} page.collection
 * @param {(sheet: Sheet<Stored>) => Content} page.showSheet
 * @param {() => Promise<Record<string, Link[]>>} [page.listOthers] More groups of links.
 * @param {Record<string, (name: string) => Promise<Content>>} [page.showOthers] By origin.
 * @param {string[]} place The origin of what is open, and its name.
 * @param {AbortSignal} signal
 */
export function showWorkbench(page, [origin, name], signal) {
  const { title, collection, showSheet, listOthers = async () => ({}), showOthers = {} } = page;
  const { kind } = collection;
  const shelf = makeShelf(kind, listOthers, signal);
  const rename = makeRenamer(signal);
  const setAddress = (/** @type {string} */ address) => {
    rename(address);
    shelf.draw();
  };
  const body = loader(async () => {
    if (Object.hasOwn(showOthers, origin)) return showOthers[origin](name);
    const examples = await listExamples(kind);
    if (!['saved', 'example', 'new'].includes(origin)) {
      const all = await getAll(`${kind}s`);
      const [latest] = all.sort((one, other) => other.modified - one.modified);
      [origin, name] = latest ? ['saved', latest.name] : ['example', examples[0].name];
    }
    const example = examples.find((each) => each.name === name);
    Object.entries(example?.args ?? {}).forEach(([owner, args]) => suggestArguments(owner, args));
    const sheet = await openSheet(collection, origin, name);
    sheet.watch(signal);
    sheet.addEventListener('edit', () => setAddress(sheet.address));
    setAddress(sheet.address);
    return showSheet(sheet);
  }, signal);
  return [
    heading(title, make('a', { class: 'button', href: `#/${kind}s/new` }, `New ${kind}`)),
    note(whyNoJobs()),
    make('div', 'workbench', shelf.element, body.element),
  ];
}

/**
 * The editor, with the file's name and what can be done with it.
 * @template {Item} Stored
 * @param {'kernel' | 'pipeline'} kind
 * @param {Sheet<Stored>} sheet
 * @param {HTMLButtonElement} runButton It says when it will save first.
 * @param {AbortSignal} signal
 */
export function makeSheetPanel(kind, sheet, runButton, signal) {
  const isReadOnly = whyReadOnly() !== '';
  const editor = new Editor(kind === 'kernel' ? 'Source' : 'Definition',
    isReadOnly ? undefined : (text) => sheet.edit({ text }));
  const name = textInput({ 'aria-label': 'Name', class: 'name', readonly: isReadOnly });
  name.addEventListener('input', () => sheet.edit({ name: name.value }));
  const state = make('small'), conflict = make('div'), fault = make('div');

  /** Tells whether the daemon now has the text. If not, the panel says why. */
  async function save() {
    fill(fault);
    name.ariaInvalid = null;
    if (sheet.isSaved) return true;
    if (sheet.isBehind && !confirm('Replace the newer version on the daemon?')) return false;
    try {
      await sheet.save();
      return true;
    } catch (error) {
      const { message, field, diagnostics } = asProblem(error);
      if (field === 'name') name.ariaInvalid = 'true';
      if (diagnostics.length > 0) editor.setDiagnostics(diagnostics);
      fill(fault, note(`Not saved: ${diagnostics.length > 0 ? 'it has errors.' : message}`, 'bad'));
      fault.scrollIntoView({ block: 'nearest' });
      return false;
    }
  }

  const saveButton = button('Save', save, { disabled: isReadOnly });
  const discardButton = button('Discard',
    () => confirm('Discard your edits?') && sheet.discard(), { style: 'quiet' });
  const deleteButton = button('Delete', async () => {
    if (!sheet.stored || !confirm(`Delete ${sheet.stored.name} from the daemon?`)) return;
    await remove(path`${kind}s/${sheet.stored.name}`);
    if (!signal.aborted) location.hash = `#/${kind}s`;
  }, { style: 'quiet', disabled: isReadOnly });

  function draw() {
    editor.setText(sheet.writing.text);
    if (name.value !== sheet.writing.name) name.value = sheet.writing.name;
    state.textContent = sheet.isSaved ? 'Saved' : sheet.isEdited ? 'Draft' : 'Not saved';
    runButton.textContent = sheet.isSaved ? 'Run' : 'Save and run';
    discardButton.hidden = !sheet.isEdited;
    deleteButton.hidden = !sheet.stored;
    fill(fault);
    refresh(conflict, sheet.isBehind && note(
      'The daemon has a newer version than the one you are editing. Discard shows it, and Save ' +
      'replaces it.', 'warning'));
  }
  draw();
  sheet.addEventListener('edit', draw);
  addEventListener('keydown', (event) => {
    const target = { s: saveButton, Enter: runButton }[event.key];
    if (!target || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    target.click();
  }, { signal });

  const element = make('section', { class: 'panel sheet', 'aria-label': 'Editor' },
    make('header', '', name, make('div', 'row', state, discardButton, deleteButton, saveButton)),
    conflict, editor.element, fault);
  return { element, editor, save };
}
