core_sources += files(
  'alone.c',
  'bisect.c',
  'chain.c',
  'final.c',
  'locate.c',
  'reduce/graph_variants.c',
  'reduce/kernel_variants.c',
  'reduce/scalar_kernel.c',
  'reduce/shrink.c',
)
