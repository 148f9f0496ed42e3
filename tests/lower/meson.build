sources = files(
  'check.c',
  'limits.c',
  'long_sums.c',
  'packing.c',
  'property.c',
  'search.c',
  'staging.c',
  'tensor_cores.c',
)
needs = [backends]
