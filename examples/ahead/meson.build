project('fall', 'c', meson_version: '>= 0.58')

weft = dependency('weft')
kernels = custom_target(
  'kernels',
  input: 'kernels.cl',
  output: ['kernels.c', 'kernels.h'],
  depfile: 'kernels.d',
  command: [find_program(weft.get_variable('weft')), 'compile', '@INPUT@',
            '-o', '@OUTDIR@/kernels', '--depfile', '@DEPFILE@', get_option('weftflags')],
)
executable('fall', 'fall.c', kernels, dependencies: weft)
