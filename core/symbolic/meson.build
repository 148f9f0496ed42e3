core_sources += files(
  'compare.c',
  'division.c',
  'effects.c',
  'fold.c',
  'gate.c',
  'gated.c',
  'helpers.c',
  'linear.c',
  'loops.c',
  'products.c',
  'sums.c',
  'vectors.c',
)
