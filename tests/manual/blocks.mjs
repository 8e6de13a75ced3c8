// The manual's blocks that need more than their language says: fragments, outputs, and steps that
// only a long run can take. `has` is some of the block's text. `run` is a command for session.sh,
// which finds the block in the file "sample", and `check` is given the text.
import { checkSchema } from '../rest/contract.mjs';
import { example } from '../rest/daemon.mjs';

/** Runs statements between others. @param {string} before @param {string} after */
const inC = (before, after) => `run_statements '${before}' '${after}'`;

/** Makes a file of the sample between two texts.
 * @param {string} name @param {string} before @param {string} after */
const framed = (name, before, after) =>
  `{ echo '${before}' && cat sample && echo '${after}'; } >${name} &&`;

/** @type {{ page: string, has: string, run?: string, check?: (text: string) => void }[]} */
export const specialBlocks = [
  // ---- Fragments of C ----
  { page: 'ahead-of-time', has: 'WEFT_OWN_', run: `
      weft compile ahead/kernels.cl -o ahead/kernels --target source &&
      cc -fsyntax-only -Iahead $(pkg-config --cflags weft) -x c sample` },
  { page: 'c-api', has: 'weft_buffer_create_unified', run: inC('size_t bytes = 64;', '') },
  { page: 'library', has: '"sum"', run: inC(
    'weft_buffer *x = counting(5), *total = counting(1);',
    'assert(float_at(total, 0) == 10);') },
  { page: 'library-fft', has: '"fft"', run: inC(
    'weft_buffer *signals = counting(2048), *spectra = counting(2048);',
    'assert(float_at(spectra, 0) == 1023 * 1024);') },
  { page: 'pipelines', has: 'weft_pipeline_create', run: inC(
    `size_t count = 4;
     weft_buffer *x = counting(count), *y = counting(count);
     const weft_kernel *scale = kernel_in("stages.cl", "scale");
     const weft_kernel *square = kernel_in("stages.cl", "square");`,
    'assert(float_at(y, 3) == 36);') },
  { page: 'monitoring', has: 'device_sense', run: `${framed('sense.c',
    `#include <weft/plugin.h>
     enum { ACME_OK, ACME_GONE };
     struct weft_plugin_driver { void **cards; };
     int acme_temperature(void *card, int *millidegrees);
     const char *acme_describe(int result);`,
    'const weft_plugin plugin = {.device_sense = device_sense};')}
      cc -fsyntax-only $(pkg-config --cflags weft) sense.c` },

  // ---- Fragments of kernels ----
  { page: 'backends', has: 'CHECK(example)', run: `${framed('own.cl', '#include "results.h"', '')}
      weft check own.cl -I "$source/api/conform/kernels"` },
  { page: 'kernel-language', has: 'int dot4(', run: `
      echo "kernel void f(char4 a, char4 b, int sum, global int *same) {
          *same = dot4(a, b, sum) == $(sed 's,.*//,,' sample); }" >dot4.cl &&
      prints '...[1]...' 'weft run dot4.cl a=1,-2,3,127 b=5,6,-128,8 sum=9 same=0,'` },
  { page: 'kernel-language', has: 'printf(', run: `${framed('print.cl',
    'kernel void f(float4 v) {', '}')}
      prints "$(sed 's,.*// ,,' sample)..." 'weft run print.cl v=1,2,3,4 --global 1'` },
  { page: 'kernel-language', has: 'int launch_kernel(', run: 'true # The next block calls it.' },

  // ---- JSON ----
  { page: 'pipelines', has: '"version"', run: `cp sample own.json &&
      prints '...[4, 16, 36]...' 'weft run own.json x=1,2,3'` },
  { page: 'pipelines', has: '"lib:gemm"', run: `${framed('own.json',
    `{"version": 1, "buffers": {"x": {"type": "float", "role": "input"},
      "weights": {"type": "float", "role": "input"},
      "product": {"type": "float", "role": "output", "shape": [1, 1]}}, "stages": [`, ']}')}
      prints '...[5]...' 'weft run own.json x=iota:1x3 weights=iota:1x3'` },
  { page: 'pipelines', has: '"repeat"', run: `${framed('own.json',
    `{"version": 1, "sources": ["heat.cl"],
      "buffers": {"plate": {"type": "float", "role": "output"},
                  "next": {"type": "float", "like": "plate"}},
      "scalars": {"steps": {"type": "uint"}, "rate": {"type": "float"}}, "stages": [`, ']}')}
      weft run own.json plate=random:8x8 steps=3 rate=0.25` },
  { page: 'daemon', has: '"timeout_seconds"', run: `
      api kernels -d '${JSON.stringify({ name: 'blur', source: example('blur.cl') })}' &&
      api data/photo.png -T photo.png && api jobs -d @sample &&
      prints '..."state":"done"...' 'api jobs/2?wait=60'` },
  { page: 'monitoring', has: '"readings"',
    check: (text) => checkSchema('Sensors', JSON.parse(text)) },

  // ---- Settings ----
  { page: 'operations', has: 'tls-certificate =', run: `
      sed 's, /etc/, system/etc/,' sample >tls.conf && stop_daemon &&
      start_daemon --config tls.conf --state-dir system/var/lib/weft &&
      grep https:// "$page/announced" && stop_daemon && systemctl start weftd` },
  { page: 'operations', has: 'scheme: https', run: `
      cp system/usr/share/weft/monitoring/*.yml system/etc/weft &&
      cat sample >>system/etc/weft/prometheus.yml &&
      promtool check config system/etc/weft/prometheus.yml` },
  // These need systemd, and the first an NVIDIA driver.
  { page: 'operations', has: 'ExecStartPre=', run: 'is_drop_in' },
  { page: 'operations', has: 'CPUQuota=', run: 'is_drop_in' },

  // ---- Output that differs from run to run ----
  { page: 'monitoring', has: '$ weft devices --sensors', run: `weft devices --sensors >sensors &&
      grep '^  [a-z]' sample | cut -c 1-16 | sed 's/$/.../' | resembles sensors` },
  { page: 'writing-a-plugin', has: 'memory_allocate bytes=', run: `
      grep -v '= DEVICE' sample | resembles "$page/previous"` },
  { page: 'ahead-of-time', has: 'Ahead of time:', run: `
      run_by runtime/core/variant.c "Ahead of time: the bundle's code for" \\
          'Ahead of time: no, from the source, because' &&
      run_by tests/ahead/bundles.c 'Ahead of time: no'` },
  { page: 'choosing-a-device', has: 'Mock device', run: `
      run_by tests/tuning/choice.c 'Device: gpu:0 (Mock device), because auto predicts' \\
          'ruled out: install the mock driver' 'reference:0: ruled out: it is a software device'` },

  { page: 'daemon', has: 'Device lists, 100', run: `
      run_by tests/rest/bench.mjs 'Device lists, ' 'A small warm job' 'The HTTP process, idle'` },

  // ---- Notation ----
  { page: 'testing', has: 'target 99.5', run: `
      run_by tests/piglit/reference.piglit "$(head -n 1 sample)" constant-load.cl:1` },
  { page: 'library', has: 'hint = ', run: 'run_by tests/library/frame.c has_sound_hint' },
  { page: 'library-pictures', has: 'out[y][x] =',
    run: 'run_by tests/library/pictures/convolve.c "filter_height / 2"' },

  // ---- Sessions that a long run or another test takes ----
  { page: 'backends', has: 'test-gpus.sh', run: 'run_by tests/portable.sh pack.sh test-gpus.sh' },
  { page: 'installing', has: 'make deb',
    run: 'run_by packaging/tests/life-cycle.sh "install weft " weft-backend-cpu-llvm' },
  { page: 'installing', has: './configure --prefix',
    run: 'run_by tests/kit/local.mk "-s install"' },
  { page: 'mpi', has: 'mpirun', run: 'run_by tests/kit/mpi.sh "take_example mpi" ./heat' },
  { page: 'windows', has: '--host=',
    run: 'run_by dev windows-libraries.sh --host= -gcc-posix PKG_CONFIG_LIBDIR=' },
];
