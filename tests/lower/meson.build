sources = files(
  'check.c',
  'convolutions.c',
  'limits.c',
  'long_kernels.c',
  'long_sums.c',
  'packing.c',
  'property.c',
  'reuse.c',
  'search.c',
  'staging.c',
  'tensor_cores.c',
)
needs = [backends]
