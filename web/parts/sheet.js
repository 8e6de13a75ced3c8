// A source file or a pipeline that is open. Every edit is kept in the browser as a draft, until the
// daemon has that very text or the user discards it.

import { Problem, asProblem, getAll, path, request } from '../base/api.js';
import { parseExactly } from '../base/json.js';
import { on } from '../base/live.js';
import { forget, listKeys, recall, remember, watchOtherTabs } from '../base/storage.js';

/**
 * @import { Item } from '../base/types.js'
 * @typedef {{ name: string, text: string, flags: string }} Writing
 * @typedef {Writing & { base?: number }} Draft `base` is when the version that it edits was stored.
 * @typedef {{ title: string, name: string, args?: Record<string, Record<string, string>> }} Example
 *   `name` is that of its file. `args` has values for the fields of each kernel or pipeline.
 */

/**
 * @template {Item} Stored
 * @typedef {object} Collection
 * @property {'kernel' | 'pipeline'} kind
 * @property {Writing} blank
 * @property {(stored: Stored) => Writing} read
 * @property {(writing: Writing) => Promise<string>} encode Gives the body that stores it.
 */

/** @param {string} file */
export async function readExample(file) {
  const answer = await fetch(path`examples/${file}`).catch(() => undefined);
  if (!answer?.ok) throw new Problem({ detail: `The examples' file ${file} cannot be read.` });
  return answer.text();
}

/**
 * @param {string} kind
 * @returns {Promise<Example[]>}
 */
export const listExamples = async (kind) => JSON.parse(await readExample('index.json'))[`${kind}s`];

/**
 * Gives the address of each draft, and its name.
 * @param {string} kind
 * @returns {[string, string][]}
 */
export const listDrafts = (kind) => listKeys(`draft/#/${kind}s/`)
  .map((rest) => `#/${kind}s/${rest}`).map((address) => [address, recall(`draft/${address}`).name]);

/**
 * @param {Writing} one
 * @param {Writing} other
 */
const isSame = (one, other) =>
  one.name === other.name && one.text === other.text && one.flags === other.flags;

/**
 * It sends "edit" when its writing changes, and "store" when its stored version does.
 * @template {Item} Stored
 */
export class Sheet extends EventTarget {
  /** @type {Stored | undefined} */
  stored;
  /** @type {Promise<unknown>} Saving and reloading take turns. */
  #turn = Promise.resolve();
  #collection;
  #original;
  /** It outlasts a deletion, since the file may come back. */
  #storedName;
  /** @type {number | undefined} */
  #base;

  /**
   * @param {Collection<Stored>} collection
   * @param {string} address
   * @param {Writing} original
   * @param {Stored} [stored]
   */
  constructor(collection, address, original, stored) {
    super();
    this.#collection = collection;
    this.#original = original;
    this.#storedName = stored?.name;
    this.address = address;
    this.stored = stored;
    this.writing = original;
    this.#readDraft();
  }

  #readDraft() {
    /** @type {Draft | null} */
    const draft = recall(`draft/${this.address}`);
    this.writing = draft ?? this.#original;
    this.#base = draft ? draft.base : this.stored?.modified;
  }

  /**
   * Keeps up with the daemon and with other tabs.
   * @param {AbortSignal} signal
   */
  watch(signal) {
    // After a failure, the next connection tries again.
    const reload = (isDeleted = false) => this.#reload(isDeleted).catch(() => {});
    on('hello', () => reload(), signal);
    on(this.#collection.kind,
      ({ name, deleted }) => name === this.#storedName && reload(deleted), signal);
    watchOtherTabs((key) => {
      if (key !== `draft/${this.address}`) return;
      this.#readDraft();
      this.dispatchEvent(new Event('edit'));
    }, signal);
  }

  get isEdited() {
    return !isSame(this.writing, this.#original);
  }

  get isSaved() {
    return this.stored !== undefined && !this.isEdited;
  }

  /** Whether the daemon's version changed after this draft of it was begun. */
  get isBehind() {
    return this.isEdited && this.stored !== undefined && this.stored.modified !== this.#base;
  }

  /** @param {Partial<Writing>} change */
  edit(change) {
    this.writing = { ...this.writing, ...change };
    if (this.isEdited) {
      remember(`draft/${this.address}`, { ...this.writing, base: this.#base });
    } else {
      this.#base = this.stored?.modified;
      forget(`draft/${this.address}`);
    }
    this.dispatchEvent(new Event('edit'));
  }

  discard() {
    this.edit(this.#original);
  }

  /** @param {() => Promise<void>} action */
  #inTurn(action) {
    const done = this.#turn.then(action);
    this.#turn = done.catch(() => {});
    return done;
  }

  /** Under a new name, it stores a copy and never replaces another file. */
  save() {
    return this.#inTurn(async () => {
      const { kind, encode } = this.#collection, sent = this.writing;
      const body = await encode(sent);
      const answer = sent.name === this.stored?.name
        ? await request(path`${kind}s/${sent.name}`, { method: 'PUT', body })
        : await request(`${kind}s`, { method: 'POST', body });
      this.stored = await answer.json();
      // The page may have been left and opened again meanwhile, with newer edits.
      this.writing = recall(`draft/${this.address}`) ?? this.writing;
      forget(`draft/${this.address}`);
      this.address = path`#/${kind}s/saved/${sent.name}`;
      // A deleted file of this name may have left a draft.
      const orphan = recall(`draft/${this.address}`);
      if (orphan) remember(`draft/#/${kind}s/new/${Date.now()}`, orphan);
      this.#storedName = sent.name;
      this.#original = sent;
      this.#base = this.stored?.modified;
      this.edit({});
      this.dispatchEvent(new Event('store'));
    });
  }

  /**
   * Takes up what someone else has stored or deleted. Edits stay as they are.
   * @param {boolean} isDeleted
   */
  #reload(isDeleted) {
    return this.#inTurn(async () => {
      if (this.#storedName === undefined) return;
      const stored = isDeleted ? undefined : await readStored(this.#collection, this.#storedName);
      if (stored?.modified === this.stored?.modified) return;
      this.#readDraft();
      const wasEdited = this.isEdited;
      this.stored = stored;
      if (stored) this.#original = this.#collection.read(stored);
      this.edit(wasEdited ? {} : this.#original);
      this.dispatchEvent(new Event('store'));
    });
  }
}

/**
 * @template {Item} Stored
 * @param {Collection<Stored>} collection
 * @param {string} name
 * @returns {Promise<Stored | undefined>}
 */
async function readStored({ kind }, name) {
  try {
    return parseExactly(await (await request(path`${kind}s/${name}`)).text());
  } catch (error) {
    if (asProblem(error).status === 404) return undefined;
    throw error;
  }
}

/**
 * @template {Item} Stored
 * @param {Collection<Stored>} collection
 * @param {string} origin "saved", "example" or "new".
 * @param {string} name A new file needs none.
 * @returns {Promise<Sheet<Stored>>}
 */
export async function openSheet(collection, origin, name) {
  const { kind, blank, read } = collection;
  const address = name ? path`#/${kind}s/${origin}/${name}` : `#/${kind}s/${origin}`;
  if (origin === 'saved') {
    const stored = await readStored(collection, name);
    if (!stored && !recall(`draft/${address}`)) throw new Error(`There is no ${kind} '${name}'.`);
    return new Sheet(collection, address, stored ? read(stored) : blank, stored);
  }
  const start = origin === 'new' ? blank : { ...blank, name, text: await readExample(name) };
  const taken = new Set((await getAll(`${kind}s`)).map((item) => item.name));
  let free = start.name;
  for (let copy = 2; taken.has(free); copy++) free = start.name.replace('.', `-${copy}.`);
  return new Sheet(collection, address, { ...start, name: free });
}
