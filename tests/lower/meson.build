sources = files(
  'check.c',
  'features.c',
  'ir_text.c',
  'long_sums.c',
  'options.c',
  'property.c',
  'search.c',
  'tensor_cores.c',
)
needs = [backends]
