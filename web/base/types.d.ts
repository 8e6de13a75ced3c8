// The daemon's answers, as far as the dashboard reads them. api/rest/openapi.json describes them.

export interface Status {
  version: string;
  host: string;
  role: 'admin' | 'viewer';
  jobs_allowed: boolean;
  limits: Record<string, number>;
  targets: string[];
  features: string[];
  optimizations: { name: string; bit: number; default: boolean }[];
  presets: Record<string, number>;
}

export interface Plugin {
  name: string;
  path: string;
  status: 'ready' | 'unavailable' | 'failed' | 'disabled';
  reason: string;
}

export interface Route {
  id: string;
  backend: string;
  name: string;
  driver: string;
  warning: string;
  kind: 'cpu' | 'discrete_gpu' | 'integrated_gpu' | 'accelerator';
  software: boolean;
  compute_units: number | null;
  memory_bytes: number | null;
  max_buffer_bytes: number | null;
  local_memory_bytes: number | null;
  max_group_items: number | null;
  features: string[];
  emulated_features: string[];
  pci_address: string;
  uuid: string;
}

export interface Device extends Route {
  routes: Route[];
}

export interface Sample {
  device: string;
  up: boolean;
  reason: string;
  time: number | null;
  readings: Record<string, { value: number | null; source: string; reason: string }>;
  processes: { id: number; name: string; memory_bytes: number | null }[];
  process_reason: string;
}

export interface SensorHistory {
  times: number[];
  series: Record<string, (number | null)[]>;
}

export interface Diagnostic {
  severity: 'error' | 'warning' | 'note';
  line: number;
  column: number;
  message: string;
}

export interface Parameter {
  name: string;
  type: string;
  kind: 'value' | 'buffer' | 'local';
  scalar: string | null;
  lanes: number;
  access: 'none' | 'read' | 'write' | 'read_write';
  optional?: boolean;
  hint?: string;
  default?: number | null;
  choices?: string[];
}

export interface Kernel {
  name: string;
  arguments: Parameter[];
  features: string[];
  refusal: string;
  dimensions: number;
  summary?: string;
}

export interface Check {
  ok: boolean;
  kernels: Kernel[];
  diagnostics: Diagnostic[];
}

export interface Item {
  name: string;
  modified: number;
  bytes: number;
}

export interface Source extends Item {
  flags: string[];
  kernels: Kernel[];
  diagnostics: Diagnostic[];
  source: string;
}

export interface Translation {
  kernels: { name: string; source?: string; error?: string }[];
}

export interface Stage {
  name: string;
  kernel: string;
  reads: string[];
  writes: string[];
}

export interface Pipeline extends Item {
  arguments: Parameter[];
  stages: Stage[];
  definition: unknown;
}

export interface Step {
  device: string;
  vendor_library: string;
  stages: number[];
  times: number;
}

export interface Plan {
  device: string;
  launches: number;
  queues: number;
  temporary_bytes: number;
  explanation: string;
  steps: Step[];
}

export interface Plans {
  stages: Stage[];
  before: Plan;
  after: Plan;
  notices: string[];
}

export interface Upload extends Item {
  shape: number[];
}

export interface Run {
  id: number;
  state: 'queued' | 'running' | 'done' | 'failed' | 'cancelled';
  created: number;
  started: number | null;
  finished: number | null;
  progress?: { phase: string; done: number | null };
  error?: string;
  cause?: string;
  field?: string;
}

export interface Output {
  name: string;
  type: string;
  shape: number[];
  min: number | null;
  max: number | null;
  mean: number | null;
  nans: number;
  lanes: number;
  formats: string[];
}

export interface Job extends Run {
  selector: string;
  device: string | null;
  source?: string;
  kernel?: string;
  pipeline?: string;
  launches?: number;
  seconds?: { compile: number; transfer: number; run: number };
  global?: number[];
  outputs?: Output[];
  printed?: string;
  explanation?: string;
  notices?: string[];
}

export interface Measurement {
  name: string;
  kind: 'ceiling' | 'workload';
  outcome: 'measured' | 'skipped' | 'failed';
  reason: string;
  problem: string;
  value: number | null;
  unit: string;
  spread: number | null;
  ceiling_share: number | null;
  speedup: number | null;
  speedup_with_transfers: number | null;
  break_even: number | null;
  break_even_with_transfers: number | null;
  vendor_library: string;
  curve: {
    elements: number;
    scalar?: number | null;
    resident: number | null;
    with_transfers?: number | null;
  }[];
}

export interface MeasuredDevice {
  id: string;
  name: string;
  software: boolean;
  measurements: Measurement[];
}

export interface Benchmark extends Run {
  devices: string[];
  filter?: string;
  result?: { devices: MeasuredDevice[] };
}

export interface Comparison {
  devices: {
    before: { id: string } | null;
    after: { id: string };
    measurements: {
      name: string;
      unit: string;
      before: number | null;
      after: number | null;
      ratio: number | null;
      verdict: 'faster' | 'slower' | 'tie' | 'incomparable';
      reason: string;
    }[];
  }[];
}

export interface Change {
  name: string;
  deleted: boolean;
}

/** What the daemon announces, and what the dashboard makes of the connection. */
export interface Events {
  hello: unknown;
  sensors: Sample;
  plugins: { plugins: Plugin[] };
  devices: { devices: Device[] };
  job: Job;
  benchmark: Benchmark;
  kernel: Change;
  pipeline: Change;
  data: Change;
  /** Why the connection was lost. */
  lost: string;
  /** The token is not, or no longer, valid. */
  refused: unknown;
}
