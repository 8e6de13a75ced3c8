// One device's card: its latest readings, their history, its processes and its routes.

import { get, path } from '../base/api.js';
import { fill, make, refresh } from '../base/dom.js';
import * as format from '../base/format.js';
import { daemon, on } from '../base/live.js';
import { LineChart } from '../parts/chart.js';
import {
  badge, bar, facts, folded, loader, note, select, setChoices, table,
} from '../parts/widgets.js';

/**
 * @import { Device, Route, Sample, SensorHistory } from '../base/types.js'
 * @typedef {{ label: string, show: (value: number) => string }} Sensor
 */

/** @param {string} unit */
const inUnit = (unit) => (/** @type {number} */ value) => format.quantity(value, unit);

/** @type {Record<string, Sensor | undefined>} */
const sensors = {
  utilization_ratio: { label: 'Utilisation', show: format.percent },
  memory_used_bytes: { label: 'Memory used', show: format.bytes },
  memory_total_bytes: { label: 'Memory total', show: format.bytes },
  temperature_celsius: { label: 'Temperature', show: (value) => `${Number(value.toFixed(1))} °C` },
  power_watts: { label: 'Power', show: inUnit('W') },
  power_limit_watts: { label: 'Power limit', show: inUnit('W') },
  energy_joules: { label: 'Energy', show: inUnit('J') },
  core_clock_hertz: { label: 'Core clock', show: inUnit('Hz') },
  memory_clock_hertz: { label: 'Memory clock', show: inUnit('Hz') },
  fan_ratio: { label: 'Fan', show: format.percent },
  throttled: { label: 'Throttled', show: (value) => ['no', 'yes'][value] ?? '' },
  ecc_corrected_errors: { label: 'Corrected ECC errors', show: format.whole },
  ecc_uncorrected_errors: { label: 'Uncorrected ECC errors', show: format.whole },
};

/** @type {Record<string, string>} The readings that get a tile, with what limits each. */
const tiles = {
  utilization_ratio: '', memory_used_bytes: 'memory_total_bytes', temperature_celsius: '',
  power_watts: 'power_limit_watts',
};

const kinds = {
  cpu: 'CPU', discrete_gpu: 'Discrete GPU', integrated_gpu: 'Integrated GPU',
  accelerator: 'Accelerator',
};
const keptSamples = 1800;

/** @param {string} name */
const findSensor = (name) => sensors[name] ?? { label: name, show: format.number };

/**
 * @param {Sample} sample
 * @param {string} name
 */
function showTile({ readings }, name) {
  const { label, show } = findSensor(name);
  const value = readings[name]?.value ?? null, limit = readings[tiles[name]]?.value;
  const full = name.endsWith('_ratio') ? 1 : limit;
  return make('div', { class: 'tile', title: readings[name]?.source || readings[name]?.reason },
    make('dt', '', label),
    make('dd', '', value === null ? make('span', 'unknown', 'unknown') : [
      make('strong', '', show(value)),
      full ? bar(value / full) : '',
      limit ? make('small', '', `of ${show(limit)}`) : '',
    ]));
}

/** @param {Sample} sample */
function showReadings(sample) {
  if (!sample.up) return note(`It is down: ${sample.reason}`, 'bad');
  const known = Object.entries(sample.readings).filter(([, { value }]) => value !== null);
  if (known.length === 0) return make('p', 'muted', 'None of its sensors can be read.');
  const isInTile = (/** @type {string} */ name) => name in tiles ||
    known.some(([other]) => tiles[other] === name);
  const others = known.filter(([name]) => !isInTile(name));
  return [
    make('dl', 'tiles', Object.keys(tiles).map((name) => showTile(sample, name))),
    others.length > 0 && facts(others.map(([name, { value }]) =>
      [findSensor(name).label, findSensor(name).show(value ?? NaN)])),
  ];
}

/**
 * Readings that are unknown for one reason share a line.
 * @param {Sample} sample
 */
function showUnknown({ readings }) {
  /** @type {Map<string, string[]>} */
  const labels = new Map();
  for (const [name, { value, reason }] of Object.entries(readings))
    if (value === null) labels.set(reason, [...labels.get(reason) ?? [], findSensor(name).label]);
  return [...labels].map(([reason, names]) =>
    make('div', '', make('dt', '', names.join(', ')), make('dd', '', reason)));
}

/** @param {Sample} sample */
const showProcesses = ({ up, processes, process_reason: reason }) => [
  processes.length > 0 && table('Processes', ['Process', 'Name', 'Memory'],
    processes.map(({ id, name, memory_bytes: bytes }) => [id, name, format.bytes(bytes)])),
  (reason || processes.length === 0) && make('p', 'muted',
    reason ? `Not listed in full: ${reason}.` : up ? 'No process uses it.' : 'Unknown.'),
];

/** @param {Route[]} routes */
function showRoutes(routes) {
  /** @type {Record<string, (route: Route) => string>} */
  const rows = {
    Driver: (route) => route.driver,
    'Compute units': (route) => format.whole(route.compute_units),
    Memory: (route) => format.bytes(route.memory_bytes),
    'Largest buffer': (route) => format.bytes(route.max_buffer_bytes),
    'Local memory': (route) => format.bytes(route.local_memory_bytes),
    'Largest group': (route) => format.whole(route.max_group_items),
    'PCI address': (route) => route.pci_address,
    UUID: (route) => route.uuid,
  };
  return table('Routes', ['Route', ...routes.map(({ id }) => make('code', '', id))],
    Object.entries(rows).filter(([, read]) => routes.some(read))
      .map(([label, read]) => [label, ...routes.map(read)]));
}

/**
 * @param {SensorHistory} history
 * @param {Sample} sample
 */
function record({ times, series }, { time, readings }) {
  if (time === null || time <= (times.at(-1) ?? 0)) return;
  for (const [name, { value }] of Object.entries(readings))
    if (value !== null) series[name] ??= times.map(() => null);
  for (const [name, values] of Object.entries(series)) values.push(readings[name]?.value ?? null);
  times.push(time);
  if (times.length > keptSamples) [times, ...Object.values(series)].forEach((list) => list.shift());
}

/**
 * @param {string} name
 * @param {number[]} values
 */
function chooseScale(name, values) {
  const min = Math.min(0, ...values), most = Math.max(1, ...values);
  if (name.endsWith('_bytes')) return { min, step: 2 ** Math.ceil(Math.log2(most / 4)) };
  const isShare = name === 'throttled' || (name.endsWith('_ratio') && most === 1);
  return isShare ? { min, max: 1, step: 0.25 } : { min };
}

/** A chart of one sensor, with menus for the sensor and the time that it spans. */
function makeTrend() {
  /** @type {SensorHistory} */
  let history = { times: [], series: {} };
  const chart = new LineChart();
  const sensorMenu = select('Sensor', [], draw);
  const spanMenu = select('Time span',
    [['60', '1 minute'], ['300', '5 minutes'], ['3600', '1 hour']], draw);
  const element = make('div', { class: 'stack trend', hidden: true },
    make('div', 'row spread', sensorMenu, spanMenu), chart);

  function draw() {
    const { times, series } = history;
    const names = [...new Set([...Object.keys(sensors), ...Object.keys(series)])]
      .filter((name) => name in series);
    element.hidden = names.length === 0;
    if (element.hidden) return;
    if (names.length !== sensorMenu.length)
      setChoices(sensorMenu, names.map((name) => [name, findSensor(name).label]));
    const name = sensorMenu.value, { label, show } = findSensor(name);
    const span = Number(spanMenu.value), now = times[times.length - 1];
    const points = times.map((time, index) => ({ x: time - now, y: series[name][index] }))
      .filter(({ x }) => x >= -span - daemon.status.limits.sample_seconds);
    const [unit, length] = span > 60 ? ['min', 60] : ['s', 1];
    chart.show({
      label: `${label} over the last ${spanMenu.selectedOptions[0].text}`,
      lines: [{ name: label, points, series: 0 }],
      isFilled: true,
      x: {
        format: (ago) => ago === 0 ? 'now' : `${Number((-ago / length).toFixed(1))} ${unit} ago`,
        min: -span,
        max: 0,
        step: span / (span === 300 ? 5 : 4),
      },
      y: { format: show, ...chooseScale(name, points.map(({ y }) => y ?? 0)) },
    });
  }

  return {
    element,
    /**
     * @param {Sample} sample
     * @param {SensorHistory} earlier
     */
    add(sample, earlier = history) {
      record(history = earlier, sample);
      draw();
    },
  };
}

/**
 * @param {Device} device
 * @param {AbortSignal} signal
 */
export function showDevice({ id, name, kind, software, routes }, signal) {
  const state = make('span'), readings = make('div', 'stack'), trend = makeTrend();
  const reasons = make('dl', 'reasons'), processes = make('div', 'stack');
  const unknown = folded('Unknown readings', reasons);

  function update(/** @type {Sample} */ sample) {
    refresh(state, !sample.up && badge('down'));
    refresh(readings, showReadings(sample));
    refresh(reasons, showUnknown(sample));
    refresh(processes, showProcesses(sample));
    unknown.hidden = !reasons.hasChildNodes();
  }
  const first = loader(async () => {
    const [history, sample] =
      await Promise.all([get(path`devices/${id}/history`), get(path`devices/${id}/sensors`)]);
    // A device that was just found has not been read yet.
    if (sample.time === null) fill(readings, make('p', 'muted', 'Waiting for its first reading.'));
    else update(sample);
    trend.add(sample, history);
    return [readings, trend.element];
  }, signal);
  on('hello', first.load, signal);
  on('sensors', (sample) => {
    if (sample.device !== id) return;
    update(sample);
    trend.add(sample);
  }, signal);

  return make('section', { class: 'panel device', 'aria-label': id },
    make('header', '',
      make('div', '', make('h2', '', name),
        make('small', '', routes.map((route) => route.id).join(' · '))),
      make('div', 'row', state, badge(software ? 'Software' : kinds[kind]))),
    routes.map((route) => note(route.warning && `${route.id}: ${route.warning}`, 'warning')),
    first.element,
    make('div', 'folds',
      unknown, folded('Processes', processes), folded('Limits', showRoutes(routes))));
}
